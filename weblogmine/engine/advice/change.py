"""Whether a share changed between two periods. Light, so that pages can import it."""

from dataclasses import dataclass
from math import hypot, sqrt
from typing import Literal

Verdict = Literal["better", "worse", "unchanged", "too_early", "no_baseline"]

MIN_TRIES = 30
_Z = 1.959964


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        middle = self.count + _Z**2 / 2
        margin = _Z * sqrt(self.count * (1 - self.value) + _Z**2 / 4)
        return (middle - margin) / (self.total + _Z**2), (middle + margin) / (self.total + _Z**2)


@dataclass(frozen=True)
class Change:
    """Of a share that should fall."""

    before: Share
    after: Share

    @property
    def difference(self) -> float:
        return self.after.value - self.before.value

    @property
    def interval(self) -> tuple[float, float]:
        """Newcombe's hybrid score interval for the difference, at 95%."""
        (before_low, before_high), (after_low, after_high) = self.before.interval, self.after.interval
        below = hypot(self.after.value - after_low, before_high - self.before.value)
        above = hypot(after_high - self.after.value, self.before.value - before_low)
        return self.difference - below, self.difference + above

    @property
    def verdict(self) -> Verdict:
        if not self.before.count:
            return "no_baseline"
        if self.after.total < min(MIN_TRIES, self.before.total):
            return "too_early"
        low, high = self.interval
        if high < 0 or low > 0:
            return "better" if high < 0 else "worse"
        # Nothing can be said until a fall by half is ruled out.
        return "unchanged" if low > -self.before.value / 2 else "too_early"
