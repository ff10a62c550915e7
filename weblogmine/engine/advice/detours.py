"""Pairs of pages between which people take the long way round."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Floats, Ints, count_in
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.long_ways import LongWays
from weblogmine.engine.advice.spans import WINDOW, Spans
from weblogmine.engine.advice.structure import Structure

MIN_SESSIONS = 5
MIN_SHARE = 0.005  # of those who go on from the source
BUSY_SHARE = 0.15  # a detour that this many of them take matters whatever its lift
_MAX_CANDIDATES = 4000
_MAX_ROWS = 1_000_000
# Direct clicks for each detour, above which the link is taken to exist. Without referrers, Back fakes some.
_DIRECT_SHARE = {True: 0.03, False: 0.25}


@dataclass(frozen=True, eq=False)
class Detours:
    """Candidate pairs, and the spans that connect them: at most one a session for each pair."""

    structure: Structure
    sources: Ints
    targets: Ints
    counts: Ints
    spans: Spans  # grouped by pair
    popular_rate: Floats  # how often each pair's target follows any page at all, leaving the pair's own sessions out

    @classmethod
    def of(cls, structure: Structure) -> "Detours":
        ways = LongWays(structure.journeys)
        pairs, popular_rate = _candidates(structure, ways)
        sources, targets = ways.sources[pairs], ways.targets[pairs]
        return cls(structure, sources, targets, ways.counts[pairs], ways.spans(pairs), popular_rate)

    @property
    def journeys(self) -> Journeys:
        return self.structure.journeys

    def spans_of(self, pair: int) -> Spans:
        return self.spans[self._bounds[pair] : self._bounds[pair + 1]]

    @cached_property
    def owners(self) -> Ints:
        """The pair of each span."""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    @cached_property
    def tries(self) -> Ints:
        """How many sessions go on from each pair's source."""
        return _departures(self.journeys)[self.sources]

    @cached_property
    def direct_clicks(self) -> Ints:
        return self.structure.clicks_between(self.sources, self.targets)

    @cached_property
    def downhill(self) -> Flags:
        """The way that people take is the site's own way down to the target."""
        descent = self.structure.depths[self.targets] - self.structure.depths[self.sources]
        straight = np.bincount(self.owners, self.spans.clicks <= descent[self.owners], len(self.sources))
        return (2 * straight >= self.counts) | self.structure.is_above(self.sources, self.targets)

    @cached_property
    def _bounds(self) -> Ints:
        return np.append(0, np.cumsum(self.counts))


def _departures(journeys: Journeys) -> Ints:
    last_of_page = journeys.by_page.next_seen == len(journeys)
    return np.bincount(journeys.pages[journeys.goes_on & last_of_page], minlength=len(journeys.names))


def _popular_rate(journeys: Journeys, targets: Ints, counts: Ints) -> Floats:
    new = ~journeys.returned & ~journeys.landed
    follows = np.bincount(journeys.pages, np.minimum(journeys.clicks_so_far, WINDOW) * new)[targets]
    arrivals = np.bincount(journeys.pages, new)[targets]
    return np.minimum((follows * (1 - counts / arrivals) + 1) / (np.count_nonzero(journeys.goes_on) + 2), 1)


def _candidates(structure: Structure, ways: LongWays) -> tuple[Ints, Floats]:
    """The pairs that are common enough and have no link, by source and target, and their popular rates."""
    pairs = np.flatnonzero(ways.counts >= MIN_SESSIONS)
    pairs = pairs[np.argsort(ways.sources[pairs], kind="stable")]
    sources, targets, counts = ways.sources[pairs], ways.targets[pairs], ways.counts[pairs]
    shares = counts / _departures(structure.journeys)[sources]
    unlinked = structure.clicks_between(sources, targets) <= _DIRECT_SHARE[structure.journeys.has_referrers] * counts
    is_root = targets == structure.journeys.visits.page_id("/")
    popular = _popular_rate(structure.journeys, targets, counts)
    common = shares >= np.clip(1.5 * popular, MIN_SHARE, BUSY_SHARE)
    usable = np.flatnonzero(common & unlinked & ~structure.in_menu[targets] & ~is_root)
    strongest = np.argsort(-(counts * shares)[usable], kind="stable")[:_MAX_CANDIDATES]
    chosen = usable[strongest]
    # Judging a pair costs a row for each of its spans and each link from its source.
    rows = np.cumsum(counts[chosen] + count_in(structure.sources, sources[chosen]))
    chosen = np.sort(chosen[rows <= _MAX_ROWS])
    return pairs[chosen], popular[chosen]
