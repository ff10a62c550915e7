"""The item implicative recommender: a page speaks for another by intensity × confidence."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.patterns.measures import confidence, graded_intensity, intensity
from weblogmine.engine.recommend.base import Options, Scores, scaled_to_one
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.near_pages import NearPages
from weblogmine.engine.recommend.sparse import nearest_pages, totals


class Iir(NearPages):
    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        sums, squares = totals(train.matrix, axis=0)

        def weight(target: NDArray, source: NDArray, both: NDArray) -> NDArray:
            counts = (len(train), sums[source], sums[target], both)
            strength = (
                graded_intensity(*counts, squares[source], squares[target]) if train.rated else intensity(*counts)
            )
            share = confidence(*counts)
            return np.where(share >= options.min_pair_confidence, strength * share, 0)

        return cls(nearest_pages(train.matrix, weight, options.near_pages).T.tocsr())

    def score(self, known: Histories) -> Scores:
        return self.weighted_mean(known, 0) if known.rated else scaled_to_one(super().score(known))
