"""Rules mined within the visitor's ART1 segment; failing those, the whole site's rules, then popular pages."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from weblogmine.engine.recommend.ar import Ar
from weblogmine.engine.recommend.base import Options, Recommender, Scores, scaled_to_one
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.popular import Popular
from weblogmine.engine.recommend.rules import sessions_per_rule
from weblogmine.engine.recommend.segments import Segmentation


@dataclass(frozen=True, eq=False)
class SegmentRules(Recommender):
    segmentation: Segmentation
    by_segment: list[Ar]
    overall: Ar
    popular: Popular

    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        # A small segment's rules outrank the site's, so they must rest on as many sessions.
        options = replace(options, min_count=sessions_per_rule(train, options))
        segmentation = Segmentation.fit(train, options.vigilance)
        segments = segmentation.assign(train)
        by_segment = [Ar.fit(train.take(np.flatnonzero(segments == s)), options) for s in range(segmentation.count)]
        return cls(segmentation, by_segment, Ar.fit(train, options), Popular.fit(train, options))

    def score(self, known: Histories) -> Scores:
        """Up to 1 for popularity, from 1 to 2 for a site-wide rule, and above 2 for one of the segment's."""
        scores = _outrank(scaled_to_one(self.popular.score(known)), self.overall.score(known), 1)
        segments = self.segmentation.assign(known)
        for segment in np.unique(segments[segments >= 0]):
            rows = np.flatnonzero(segments == segment)
            scores[rows] = _outrank(scores[rows], self.by_segment[segment].score(known.take(rows)), 2)
        return scores


def _outrank(scores: Scores, confidences: Scores, base: int) -> Scores:
    return np.where(confidences > 0, base + confidences, scores)
