"""Whether a detour is special to its first page.

Everyone who leaves a page passes through some next page. The question is whether they then reach the target more
often than the others who pass there: if not, it is that next page which explains the pattern, or mere popularity.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weblogmine.engine.advice.arrays import (
    Flags,
    Floats,
    Ints,
    Tally,
    count_in,
    pair_keys,
    ranges,
    spread,
    surprise,
)
from weblogmine.engine.advice.detours import MIN_SESSIONS, Detours
from weblogmine.engine.advice.spans import approaches

MIN_LIFT = 3.0


@dataclass(frozen=True)
class _Exits:
    """A row for each candidate pair and each way that people take from its source."""

    pairs: Ints
    ways: Ints
    takers: Ints
    hits: Ints  # takers who reach the target
    turned: Ints  # hits that climb out of the source first
    from_target: Ints  # others who came this way from the target and went on: they cannot reach it anew


@dataclass(frozen=True)
class _Test:
    hits: Ints | Floats
    tries: Ints | Floats
    expected: Floats


@dataclass(frozen=True, eq=False)
class Chance:
    """Arrays are by pair. A way is a page and a direction: those who climb to a page leave it differently."""

    detours: Detours

    @cached_property
    def bar(self) -> float:
        """The surprise to beat. It grows with the number of pairs that might have come up."""
        return 5 + 2 * float(np.log(1 + np.count_nonzero(self.detours.journeys.page_sessions >= MIN_SESSIONS)))

    def is_beaten(self, pairs: Ints, counts: Ints) -> Flags:
        """`counts` are how many of each pair's spans are still in question."""
        left = counts / self.detours.counts[pairs]
        beaten = np.zeros(len(pairs), bool)
        for test in self._tests:
            hits, tries, expected = test.hits[pairs] * left, test.tries[pairs], test.expected[pairs]
            strong = hits >= np.maximum(MIN_LIFT * expected, MIN_SESSIONS)
            beaten |= strong & (surprise(hits, tries, expected) >= self.bar)
        return beaten

    @cached_property
    def lift(self) -> Floats:
        everyone, leavers = (test.hits / test.expected for test in self._tests)
        return np.where(everyone >= MIN_LIFT, everyone, leavers)

    def explains(self, pairs: Ints, counts: Ints) -> Floats:
        """Highest at the page and target that a pattern is about; lower for their parents, which echo it."""
        tries = self.detours.tries[pairs]
        return surprise(counts, tries, self.detours.popular_rate[pairs] * tries)

    @cached_property
    def beyond_popularity(self) -> Floats:
        return self.explains(np.arange(len(self.detours.sources)), self.detours.counts)

    @cached_property
    def through_share(self) -> Floats:
        """Of those who take the pair's commonest way, the share who end up at the target, at the least."""
        exits = self._exits
        lasts = np.searchsorted(exits.pairs, np.arange(len(self.detours.sources)), "right") - 1
        best = np.lexsort((exits.hits, exits.pairs))[lasts]
        return (exits.hits[best] - np.sqrt(exits.hits[best]) / 2) / exits.takers[best]

    @cached_property
    def _tests(self) -> tuple[_Test, _Test]:
        """On all who go on from the source, and on those who leave upwards, whom a busy listing's others hide."""
        detours, exits, expected = self.detours, self._exits, self._expected_by_exit()

        def test(hits: Ints | Floats, tries: Ints | Floats, expected: Floats) -> _Test:
            tries = np.maximum(tries, 1)
            return _Test(hits, tries, np.maximum(expected, detours.popular_rate * tries))

        leavers = (self._by_pair(exits.pairs, part * (exits.ways % 2)) for part in (exits.hits, exits.takers, expected))
        return test(detours.counts, detours.tries, self._by_pair(exits.pairs, expected)), test(*leavers)

    def _expected_by_exit(self) -> Floats:
        detours, exits = self.detours, self._exits
        goers, all_hits, own_hits = self._passing(exits.pairs, exits.ways)
        other_hits = all_hits - own_hits
        # Leaving out only the source's visitors who hit would flatter it, so those who miss go in proportion.
        passers = (own_hits - exits.hits) * (detours.tries / detours.counts)[exits.pairs]
        others = np.maximum(goers - exits.takers - passers, other_hits)
        # Few others prove little, so their rate is taken at its upper bound. But those who turned round were not
        # led to the target by the next page: for them, the page where they turned has a say.
        able = np.maximum(others - exits.from_target, other_hits)
        cautious = np.minimum((other_hits + 1 + 2 * np.sqrt(other_hits + 1)) / (able + 3), 1)
        at_turn = np.maximum(other_hits / (others + 1), self._rate_at_turn()[exits.pairs])
        rate = np.where(2 * exits.turned > exits.hits, at_turn, cautious)
        pooled = exits.takers * all_hits / np.maximum(goers, 1)
        return np.minimum(exits.takers * rate, np.maximum(exits.hits, pooled))

    def _rate_at_turn(self) -> Floats:
        """How often anyone else gets to the target from the pages at the top of the pair's detours."""
        detours = self.detours
        tops = Tally(detours.owners, detours.journeys.pages[self._tops], detours.structure.size)
        pairs, pages, spans = tops.pairs()
        goers, all_hits, own_hits = np.add(self._passing(pairs, 2 * pages), self._passing(pairs, 2 * pages + 1))
        # Those who turned have ruled out the source's branch, so they are compared with those who chose another.
        branch = detours.structure.step_towards(pages, detours.sources[pairs])
        into_branch = np.where(branch >= 0, detours.structure.clicks_between(pages, np.maximum(branch, 0)), 0)
        other_hits = all_hits - own_hits
        others = np.maximum(goers - np.maximum(own_hits, into_branch + spans), other_hits)
        rate = other_hits / (others + 1) + 1 / (goers - own_hits + 2)
        return self._by_pair(pairs, spans * rate) / detours.counts

    def _passing(self, pairs: Ints, ways: Ints) -> tuple[Ints, Ints, Ints]:
        """How many go on from each way, how many of them reach the target, and how many of those are the pair's."""
        goers, everyone, own = self._tallies
        return goers[ways], everyone.of(self.detours.targets[pairs], ways), own.of(pairs, ways)

    def _by_pair(self, pairs: Ints, values: Ints | Floats) -> Floats:
        return np.bincount(pairs, values, len(self.detours.sources)).astype(float)

    @cached_property
    def _is_target(self) -> Flags:
        """By page id."""
        return np.bincount(self.detours.targets, minlength=self.detours.structure.size) > 0

    @cached_property
    def _depths(self) -> Ints:
        return self.detours.structure.depths.astype(np.int8)[self.detours.journeys.pages]

    @cached_property
    def _ways(self) -> Ints:
        """By step: twice the page, plus one if the visitor climbed to it."""
        journeys = self.detours.journeys
        return 2 * journeys.pages + (
            journeys.returned | (~journeys.landed & (self._depths <= np.roll(self._depths, 1)))
        )

    @cached_property
    def _tops(self) -> Ints:
        """By span: its first step on the shallowest page between its ends."""
        spans = self.detours.spans
        inside = spans.clicks - 1
        by_depth = pair_keys(self._depths, np.arange(len(self._depths)))[ranges(spans.firsts + 1, inside)]
        return np.minimum.reduceat(by_depth, np.cumsum(inside) - inside) & 0xFFFFFFFF

    def _tally(self, numbers: Ints, steps: Ints) -> Tally:
        """Of each number with the way of the step beside it."""
        return Tally(numbers, self._ways[steps], 2 * self.detours.structure.size)

    def _approach_tally(self, numbers: Ints, arrivals: Ints) -> Tally:
        steps, lengths = approaches(self.detours.journeys, arrivals)
        return self._tally(np.repeat(numbers, lengths), steps)

    @cached_property
    def _tallies(self) -> tuple[Ints, Tally, Tally]:
        detours, journeys = self.detours, self.detours.journeys
        arrivals = np.flatnonzero(self._is_target[journeys.pages] & ~journeys.returned)
        return (
            np.bincount(self._ways[journeys.goes_on], minlength=2 * detours.structure.size),
            self._approach_tally(journeys.pages[arrivals], arrivals),
            self._approach_tally(detours.owners, detours.spans.lasts),
        )

    @cached_property
    def _exits(self) -> _Exits:
        detours, journeys, firsts = self.detours, self.detours.journeys, self.detours.spans.firsts
        leaving = np.flatnonzero(journeys.goes_on)
        pages, ways, takers = self._tally(journeys.pages[leaving], leaving + 1).pairs()
        pairs, rows = spread(np.searchsorted(pages, detours.sources), count_in(pages, detours.sources))
        ways, start = ways[rows], self._depths[firsts]
        # The top sections are in every menu, so going to one is a turn even from another.
        turned = self._depths[self._tops] < start + (start == 1)
        hits = self._tally(detours.owners, firsts + 1).of(pairs, ways)
        turned_hits = self._tally(detours.owners[turned], firsts[turned] + 1).of(pairs, ways)
        passing = leaving[journeys.goes_on[leaving + 1] & self._is_target[journeys.pages[leaving]]]
        from_target = self._tally(journeys.pages[passing], passing + 1).of(detours.targets[pairs], ways)
        return _Exits(pairs, ways, takers[rows], hits, turned_hits, from_target)
