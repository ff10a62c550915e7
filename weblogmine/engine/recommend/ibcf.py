"""Item-based collaborative filtering, by the Jaccard similarity of pages."""

from typing import Self

from weblogmine.engine.patterns.measures import jaccard
from weblogmine.engine.recommend.base import Options, Scores, ratio
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.near_pages import NearPages
from weblogmine.engine.recommend.sparse import nearest_pages, ones_like


class Ibcf(NearPages):
    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        counts = train.page_counts
        by_target = nearest_pages(
            train.seen, lambda i, j, both: jaccard(len(train), counts[j], counts[i], both), options.near_pages
        )
        return cls(by_target.T.tocsr())


class AveragedIbcf(Ibcf):
    """Averages the similarities that are not zero, as R's recommenderlab does."""

    def score(self, known: Histories) -> Scores:
        return ratio(super().score(known), (known.seen @ ones_like(self.weights)).toarray())
