"""The pages that most sessions hold, whoever asks."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.recommend.base import Options, Recommender, Scores, ratio
from weblogmine.engine.recommend.histories import Histories


@dataclass(frozen=True, eq=False)
class Popular(Recommender):
    counts: NDArray[np.float32]
    mean_ratings: Scores

    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        sums = np.bincount(train.pages, train.ratings, train.page_count)
        return cls(train.page_counts.astype(np.float32), ratio(sums, train.page_counts, np.nan))

    def score(self, known: Histories) -> Scores:
        return np.tile(self.counts, (len(known), 1))

    def predict(self, known: Histories) -> Scores:
        return np.tile(self.mean_ratings, (len(known), 1))
