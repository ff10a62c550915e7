"""How good a list of suggestions is, against the pages that were hidden."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.recommend.base import NO_PAGE, Recommender
from weblogmine.engine.recommend.histories import Quiz

Rate = TypeVar("Rate", float, NDArray)


@dataclass(frozen=True)
class Curves:
    """Means over visitors. Entry n − 1 is for lists cut at n pages."""

    precision: NDArray
    recall: NDArray  # also the true-positive rate
    false_positive_rate: NDArray
    ndcg: NDArray

    @property
    def f1(self) -> NDArray:
        return f1_of(self.precision, self.recall)


def f1_of(precision: Rate, recall: Rate) -> Rate:
    return 2 * precision * recall / (precision + recall + 1e-12)


def judge(lists: NDArray[np.int32], quiz: Quiz) -> Curves:
    """Precision leaves out visitors who got no suggestion. For nDCG, a hidden page's relevance is its rating."""
    hidden, offered = quiz.hidden, lists != NO_PAGE
    visitors = np.arange(len(lists)).repeat(lists.shape[1])
    relevance = hidden.matrix[visitors, lists.ravel()].reshape(lists.shape) * offered
    hits, lengths = (relevance > 0).cumsum(axis=1), offered.cumsum(axis=1)
    unwanted = hidden.page_count - quiz.known.lengths - hidden.lengths
    return Curves(
        precision=(hits / np.maximum(lengths, 1)).sum(axis=0) / max(offered[:, 0].sum(), 1),
        recall=(hits / hidden.lengths[:, None]).mean(axis=0),
        false_positive_rate=((lengths - hits) / np.maximum(unwanted, 1)[:, None]).mean(axis=0),
        ndcg=(_gain(relevance) / _gain(_ideal(quiz, lists.shape[1]))).mean(axis=0),
    )


def rating_errors(model: Recommender, quiz: Quiz) -> NDArray[np.float32]:
    """Predicted minus true, for each hidden rating that gets a prediction."""
    errors = [np.empty(0, np.float32)]
    for known, hidden in quiz.blocks():
        if (predicted := model.predict(known)) is not None:
            errors.append(predicted[hidden.owners, hidden.pages] - hidden.ratings)
    joined = np.concatenate(errors)
    return joined[~np.isnan(joined)]


def _gain(relevance: NDArray) -> NDArray[np.float64]:
    return (relevance / np.log2(np.arange(relevance.shape[1]) + 2)).cumsum(axis=1)


def _ideal(quiz: Quiz, top: int) -> NDArray[np.float64]:
    hidden, ideal = quiz.hidden, np.zeros((len(quiz.hidden), top))
    fits = hidden.places < top
    ideal[hidden.owners[fits], hidden.places[fits]] = hidden.ratings[np.lexsort((-hidden.ratings, hidden.owners))][fits]
    return ideal
