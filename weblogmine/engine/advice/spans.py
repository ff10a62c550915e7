"""Stretches of journeys, many at a time."""

from dataclasses import dataclass

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Ints, ranges, spread
from weblogmine.engine.advice.journeys import Journeys

# The longest detour, in clicks.
WINDOW = 10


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
