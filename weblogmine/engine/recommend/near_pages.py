"""What the item-based models share: a weight from each known page to each page that it speaks for."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from weblogmine.engine.recommend.base import Recommender, Scores, ratio
from weblogmine.engine.recommend.histories import Histories


@dataclass(frozen=True, eq=False)
class NearPages(Recommender):
    weights: csr_array  # known page × suggested page

    def score(self, known: Histories) -> Scores:
        return (known.matrix @ self.weights).toarray()

    def predict(self, known: Histories) -> Scores | None:
        return self.weighted_mean(known, np.nan)

    def weighted_mean(self, known: Histories, otherwise: float) -> Scores:
        return ratio((known.matrix @ self.weights).toarray(), (known.seen @ self.weights).toarray(), otherwise)
