"""The interface of a recommender. Each is a dataclass of arrays, so that it can be stored without pickle."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.recommend.histories import Histories

Scores = NDArray[np.floating]

NO_PAGE = -1


@dataclass(frozen=True)
class Options:
    max_length: int = 3  # pages in a rule, on both sides
    min_count: int | None = None  # sessions behind a rule; None suits it to the data
    min_confidence: Fraction = Fraction(1, 10)
    measure: Literal["intensity", "cohesion"] = "intensity"
    min_measure: float = 0.0
    min_pair_confidence: float = 0.0
    near_pages: int = 135
    near_visitors: int = 50
    ridge: float = 1000.0
    vigilance: float | None = None  # None finds a few broad segments; a number gives ART1's own clusters
    # The blend practises on the task that it will be set.
    given: int | None = None  # known pages; None is any number
    first: bool = True  # whether they are a session's first, where it has an order
    top: int = 10
    # It may leave out long shots, at the cost of at most this share of its right suggestions.
    spared_hits: float = 0.03


class Recommender(ABC):
    @classmethod
    @abstractmethod
    def fit(cls, train: Histories, options: Options) -> Self: ...

    @abstractmethod
    def score(self, known: Histories) -> Scores:
        """Visitors × pages, as a fresh array; higher is better. Pass one of `known.blocks()` at a time."""

    def predict(self, known: Histories) -> Scores | None:
        """Visitors × pages: the expected rating, or NaN. None from a model that only ranks."""
        return None

    def recommend(self, known: Histories, top: int) -> NDArray[np.int32]:
        return np.vstack([best_pages(without_known(self.score(block), block), top) for block in known.blocks()])


def without_known(scores: Scores, known: Histories) -> Scores:
    scores[known.owners, known.pages] = 0
    return scores


def best_pages(scores: Scores, top: int) -> NDArray[np.int32]:
    """Each row's pages with the highest positive scores, best first, padded with NO_PAGE."""
    place = max(0, scores.shape[1] - top)
    cuts = np.partition(scores, place, axis=1)[:, place : place + 1]
    rows, pages = np.divmod(np.flatnonzero((scores >= cuts) & (scores > 0)), scores.shape[1])
    pages = pages[np.lexsort((-scores[rows, pages], rows))]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    best = np.full((len(scores), top), NO_PAGE, dtype=np.int32)
    best[rows[ranks < top], ranks[ranks < top]] = pages[ranks < top]
    return best


def largest(values: NDArray, ids: NDArray, count: int) -> NDArray[np.int64]:
    """The places of the largest values, in no particular order. The lowest id wins a tie."""
    if len(values) <= count:
        return np.arange(len(values))
    cut = np.partition(values, -count)[-count]
    [places] = (values >= cut).nonzero()
    if len(places) == count:
        return places
    above, tied = places[values[places] > cut], places[values[places] == cut]
    room = count - len(above)
    return np.concatenate((above, tied[ids[tied].argpartition(room - 1)[:room]]))


def ratio(above: NDArray, below: NDArray, otherwise: float = 0.0) -> Scores:
    return np.divide(above, below, out=np.full(above.shape, otherwise, dtype=np.float32), where=below > 0)


def scaled_to_one(scores: Scores) -> Scores:
    return ratio(scores, scores.max(axis=1, keepdims=True))
