"""The blend's ratings: a page's mean, moved by how the visitor rated pages that are liked by the same people."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.recommend.base import Options, Scores
from weblogmine.engine.recommend.histories import Histories, Quiz
from weblogmine.engine.recommend.sparse import nearest_pages, totals

PRIOR_RATINGS = 5  # means are drawn to the overall mean as if by this many more ratings
PRIOR_LIKENESS = 0.5
NEAR_PAGES = 100
PRACTICE_VISITORS = 2000


@dataclass(frozen=True, eq=False)
class Tastes:
    means: NDArray[np.float64]
    likeness: csr_array
    trust: NDArray[np.float64]  # in each of the two hints; near 0 where ratings are mostly noise

    @classmethod
    def fit(cls, train: Histories, options: Options, random: np.random.Generator) -> Self:
        given = options.given or 1
        usable = random.permutation(np.flatnonzero(train.lengths > given))
        held = usable[: min(len(usable) // 5, PRACTICE_VISITORS)]
        if not train.rated or not len(held):
            return cls._untried(train)
        quiz = train.take(held).reveal(given, first=options.first and train.ordered, random=random)
        return replace(cls._untried(train), trust=cls._untried(train.without(held))._best_trust(quiz))

    @classmethod
    def _untried(cls, train: Histories) -> Self:
        overall = train.ratings.sum(dtype=np.float64) / max(len(train.ratings), 1)
        excess = train.ratings - overall
        means = overall + np.bincount(train.pages, excess, train.page_count) / (train.page_counts + PRIOR_RATINGS)
        _, surprises = _split(train, means)
        surprises.eliminate_zeros()
        sizes = np.sqrt(totals(surprises, axis=0)[1] + PRIOR_RATINGS * (excess @ excess) / max(len(excess), 1))
        likeness = nearest_pages(surprises, lambda j, i, dot: dot.clip(0) / (sizes[j] * sizes[i]), NEAR_PAGES)
        return cls(means, likeness, np.ones(2))

    def predict(self, known: Histories) -> Scores:
        return np.clip(self.means + self._hints(known) @ self.trust, 0, 1)

    def _hints(self, known: Histories) -> NDArray[np.float64]:
        """Visitors × pages × 2: how generous the visitor is, and how they took to alike pages."""
        generosity, surprises = _split(known, self.means)
        pull = (surprises @ self.likeness).toarray() / ((known.seen @ self.likeness).toarray() + PRIOR_LIKENESS)
        return np.dstack(np.broadcast_arrays(generosity[:, None], pull))

    def _best_trust(self, quiz: Quiz) -> NDArray[np.float64]:
        hints = np.vstack([self._hints(known)[hidden.owners, hidden.pages] for known, hidden in quiz.blocks()])
        return np.linalg.lstsq(hints, quiz.hidden.ratings - self.means[quiz.hidden.pages])[0].clip(0, 3)


def _split(histories: Histories, means: NDArray[np.float64]) -> tuple[NDArray[np.float64], csr_array]:
    """How far each visitor rates above the means, and what is left of each rating after that."""
    excess = histories.ratings - means[histories.pages]
    generosity = np.bincount(histories.owners, excess, len(histories)) / (histories.lengths + PRIOR_RATINGS)
    return generosity, histories.weighted(excess - generosity[histories.owners])
