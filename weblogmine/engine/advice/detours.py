"""Pairs of pages between which people take the long way round."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Floats, Ints, count_in, pair_keys, split_keys, spread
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


def onward_spans(journeys: Journeys) -> Spans:
    """From every step to every new page that follows it within the window."""
    firsts, lasts = [], []
    starts = np.flatnonzero(journeys.goes_on).astype(np.int32)
    for distance in range(1, WINDOW + 1):
        ends = starts + distance
        new = ~journeys.returned[ends]
        firsts.append(starts[new])
        lasts.append(ends[new])
        starts = starts[journeys.goes_on[ends]]
    return Spans(np.concatenate(firsts), np.concatenate(lasts))


def backs_out(journeys: Journeys, spans: Spans, returns: Flags) -> Flags:
    """Whether each span has one of `returns` to a page seen before its first."""
    owners, steps = spans.between()
    out = returns[steps] & (journeys.first_seen[steps] < journeys.first_seen[spans.firsts][owners])
    return np.bincount(owners[out], minlength=len(spans)) > 0


@dataclass(frozen=True, eq=False)
class Detours:
    """Candidate pairs, and the spans that connect them: at most one a session for each pair."""

    structure: Structure
    onward: Spans
    sources: Ints
    targets: Ints
    spans: Spans  # grouped by pair
    owners: Ints  # the pair of each span
    popular_rate: Floats  # how often each pair's target follows any page at all, leaving the pair's own sessions out

    @classmethod
    def of(cls, structure: Structure, min_sessions: int = MIN_SESSIONS) -> "Detours":
        journeys = structure.journeys
        onward = onward_spans(journeys)
        indirect = onward[np.flatnonzero((onward.clicks > 1) & (journeys.next_seen[onward.firsts] > onward.lasts))]
        keys = pair_keys(journeys.pages[indirect.firsts], journeys.pages[indirect.lasts])
        chosen, popular_rate = _candidates(structure, onward, keys, min_sessions)
        rows, owners = _matches(keys, chosen)
        return cls(structure, onward, *split_keys(chosen), indirect[rows], owners, popular_rate)

    @property
    def journeys(self) -> Journeys:
        return self.structure.journeys

    def spans_of(self, pair: int) -> Spans:
        return self.spans[self._bounds[pair] : self._bounds[pair + 1]]

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self._bounds)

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
        return np.searchsorted(self.owners, np.arange(len(self.sources) + 1))


def _departures(journeys: Journeys) -> Ints:
    last_of_page = journeys.next_seen == len(journeys)
    return np.bincount(journeys.pages[journeys.goes_on & last_of_page], minlength=len(journeys.names))


def _popular_rate(journeys: Journeys, onward: Spans, targets: Ints, counts: Ints) -> Floats:
    size = len(journeys.names)
    follows = np.bincount(journeys.pages[onward.lasts], minlength=size)[targets]
    arrivals = np.bincount(journeys.pages[~journeys.returned & ~journeys.landed], minlength=size)[targets]
    return np.minimum((follows * (1 - counts / arrivals) + 1) / (np.count_nonzero(journeys.goes_on) + 2), 1)


def _candidates(structure: Structure, onward: Spans, keys: Ints, min_sessions: int) -> tuple[Ints, Floats]:
    """The sorted keys of pairs that are common enough and have no link, and their popular rates."""
    keys, counts = np.unique(keys, return_counts=True)
    keys, counts = keys[counts >= min_sessions], counts[counts >= min_sessions]
    sources, targets = split_keys(keys)
    shares = counts / _departures(structure.journeys)[sources]
    unlinked = structure.clicks_between(sources, targets) <= _DIRECT_SHARE[structure.journeys.has_referrers] * counts
    is_root = targets == structure.journeys.visits.page_id("/")
    popular = _popular_rate(structure.journeys, onward, targets, counts)
    common = shares >= np.clip(1.5 * popular, MIN_SHARE, BUSY_SHARE)
    usable = np.flatnonzero(common & unlinked & ~structure.in_menu[targets] & ~is_root)
    strongest = np.argsort(-(counts * shares)[usable], kind="stable")[:_MAX_CANDIDATES]
    chosen = usable[strongest]
    # Judging a pair costs a row for each of its spans and each link from its source.
    rows = np.cumsum(counts[chosen] + count_in(structure.sources, sources[chosen]))
    chosen = np.sort(chosen[rows <= _MAX_ROWS])
    return keys[chosen], popular[chosen]


def _matches(keys: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The rows whose key is among the chosen, grouped by key, and the place of each one's key."""
    # A small hash table rules out most rows far faster than a search.
    size = 1_000_003
    table = np.zeros(size, bool)
    table[chosen % size] = True
    rows = np.flatnonzero(table[keys % size])
    places = np.minimum(np.searchsorted(chosen, keys[rows]), len(chosen) - 1)
    found = chosen[places] == keys[rows]
    owners, grouped = split_keys(np.sort(pair_keys(places[found], rows[found])))
    return grouped, owners
