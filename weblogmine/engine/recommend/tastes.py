"""The blend's ratings: a page's mean, moved by how the visitor rated pages that are liked by the same people."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.recommend.base import Scores
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.sparse import nearest_pages, totals

PRIOR_RATINGS = 5  # means are drawn to the overall mean as if by this many more ratings
PRIOR_LIKENESS = 0.5
NEAR_PAGES = 100


@dataclass(frozen=True, eq=False)
class Tastes:
    means: NDArray[np.float64]
    likeness: csr_array

    @classmethod
    def fit(cls, train: Histories) -> Self:
        overall = train.ratings.sum(dtype=np.float64) / max(len(train.ratings), 1)
        excess = np.bincount(train.pages, train.ratings - overall, train.page_count)
        means = overall + excess / (train.page_counts + PRIOR_RATINGS)
        _, surprises = _split(train, means)
        surprises.eliminate_zeros()
        sizes = np.sqrt(totals(surprises, axis=0)[1] + PRIOR_RATINGS * (train.ratings - overall).var())
        return cls(means, nearest_pages(surprises, lambda j, i, dot: dot.clip(0) / (sizes[j] * sizes[i]), NEAR_PAGES))

    def predict(self, known: Histories) -> Scores:
        generosity, surprises = _split(known, self.means)
        pull = (surprises @ self.likeness).toarray() / ((known.seen @ self.likeness).toarray() + PRIOR_LIKENESS)
        return np.clip(self.means + generosity[:, None] + pull, 0, 1)


def _split(histories: Histories, means: NDArray[np.float64]) -> tuple[NDArray[np.float64], csr_array]:
    """How far each visitor rates above the means, and what is left of each rating after that."""
    excess = histories.ratings - means[histories.pages]
    generosity = np.bincount(histories.owners, excess, len(histories)) / (histories.lengths + PRIOR_RATINGS)
    return generosity, histories.weighted(excess - generosity[histories.owners])
