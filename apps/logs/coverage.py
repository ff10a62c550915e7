"""The days that a site's logs cover, and those missing between them."""

from calendar import Calendar
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from apps.sites.models import Site

SHADES = 4


@dataclass(frozen=True)
class Day:
    date: date
    sessions: int | None  # None where no log covers it
    shade: str


class Coverage:
    def __init__(self, site: Site) -> None:
        rows = site.segments.exclude(day=None).values_list("day", "session_count")
        self.sessions: dict[date, int] = {day: count for day, count in rows if day}
        self.days = sorted(self.sessions)
        self.years = sorted({day.year for day in self.days})
        one = timedelta(1)
        self.gaps = [(before + one, after - one) for before, after in pairwise(self.days) if after - before > one]
        self.missing = sum((last - first).days + 1 for first, last in self.gaps)
        self._busiest = max(self.sessions.values(), default=0) or 1

    def months(self, year: int | None) -> list[tuple[date, list[Day | None]]]:
        """A year's months, or else the latest twelve, each with its days padded to start on a Monday."""
        if not self.days:
            return []
        first, last = (day.year * 12 + day.month - 1 for day in (self.days[0], self.days[-1]))
        start = year * 12 if year in self.years else last - 11
        firsts = [date(n // 12, n % 12 + 1, 1) for n in range(max(start, first), min(start + 11, last) + 1)]
        return [(month, self._days_of(month)) for month in firsts]

    def _days_of(self, month: date) -> list[Day | None]:
        numbers = Calendar().itermonthdays(month.year, month.month)
        return [self._day(month.replace(day=number)) if number else None for number in numbers]

    def _day(self, day: date) -> Day:
        if day in self.sessions:
            return Day(day, self.sessions[day], f"shade-{max(1, -(-SHADES * self.sessions[day] // self._busiest))}")
        return Day(day, None, "missing" if self.days[0] < day < self.days[-1] else "")
