"""Pairs of pages between which people take the long way round."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Floats, Ints, count_in, ranges, runs, spread
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.structure import Structure

# The longest detour, in clicks.
WINDOW = 10
MIN_SESSIONS = 5
MIN_SHARE = 0.005  # of those who go on from the source
BUSY_SHARE = 0.15  # a detour that this many of them take matters whatever its lift
_MAX_CANDIDATES = 4000
_MAX_ROWS = 1_000_000
# Direct clicks for each detour, above which the link is taken to exist. Without referrers, Back fakes some.
_DIRECT_SHARE = {True: 0.03, False: 0.25}


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of journeys, from step `firsts[i]` to step `lasts[i]`."""

    firsts: Ints
    lasts: Ints

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, chosen: Ints | Flags | slice) -> "Spans":
        return Spans(self.firsts[chosen], self.lasts[chosen])

    @property
    def clicks(self) -> Ints:
        return self.lasts - self.firsts

    def between(self) -> tuple[Ints, Ints]:
        """The span and the step of everything strictly inside."""
        return spread(self.firsts + 1, self.clicks - 1)


class LongWays:
    """Every detour: from the last step on a page to each new page 2 to WINDOW clicks later, by pair of pages."""

    def __init__(self, journeys: Journeys) -> None:
        self._steps = journeys.by_page.steps
        self._keys = _detour_keys(journeys)
        targets, sources = self._keys >> 36, journeys.by_page.pages[self._places(self._keys)]
        self._starts, self.counts = runs(targets, sources)
        self.sources, self.targets = sources[self._starts], targets[self._starts]

    def spans(self, pairs: Ints) -> Spans:
        """Pair after pair, each in order of time."""
        keys = self._keys[ranges(self._starts[pairs], self.counts[pairs])]
        firsts = self._steps[self._places(keys)]
        return Spans(firsts, firsts + (keys & 15))

    @staticmethod
    def _places(keys: Ints) -> Ints:
        places = keys >> 4
        places &= 0xFFFFFFFF
        return places


def _detour_keys(journeys: Journeys) -> Ints:
    """Sorted. Each holds the target (27 bits), the first step's place by page (32), and the clicks (4)."""
    places = np.empty(len(journeys), np.int64)
    places[journeys.by_page.steps] = np.arange(0, len(journeys) << 4, 1 << 4)
    parts, firsts = [], np.flatnonzero(journeys.goes_on)
    for clicks in range(2, WINDOW + 1):
        firsts = firsts[journeys.goes_on[clicks - 1 :][firsts] & (journeys.by_page.next_seen[firsts] > firsts + clicks)]
        new = firsts[~journeys.returned[clicks:][firsts]]
        parts.append(np.left_shift(journeys.pages[clicks:][new], 36, dtype=np.int64) | places[new] | clicks)
    keys = np.concatenate(parts)
    keys.sort()
    return keys


def approaches(journeys: Journeys, arrivals: Ints) -> tuple[Ints, Ints]:
    """The steps within the window before each arrival, and how many each has."""
    lengths = np.minimum(journeys.clicks_so_far[arrivals], WINDOW)
    return ranges(arrivals - lengths, lengths), lengths


def backs_out(journeys: Journeys, spans: Spans, returns: Flags) -> Flags:
    """Whether each span has one of `returns` to a page seen before its first."""
    owners, steps = spans.between()
    first_seen = journeys.by_page.first_seen
    out = returns[steps] & (first_seen[steps] < first_seen[spans.firsts][owners])
    return np.bincount(owners[out], minlength=len(spans)) > 0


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
