"""Counts over time, by the clock of the site's time zone."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

Unit = Literal["hour", "day", "month"]

HOURLY_UP_TO_DAYS = 2
DAILY_UP_TO_DAYS = 1100


@dataclass(frozen=True)
class Calendar:
    unit: Unit
    labels: list[str]  # local time, in ISO form
    edges: list[int]  # the second at which each period begins

    @classmethod
    def covering(cls, starts: NDArray[np.int64], time_zone: str) -> "Calendar":
        zone = ZoneInfo(time_zone)
        first, last = (datetime.fromtimestamp(int(second), zone) for second in (starts.min(), starts.max()))
        days = (last.date() - first.date()).days + 1
        if days <= HOURLY_UP_TO_DAYS:
            edges = list(range(int(first.replace(minute=0, second=0).timestamp()), int(starts.max()) + 1, 3600))
            return cls("hour", [f"{datetime.fromtimestamp(edge, zone):%Y-%m-%d %H:%M}" for edge in edges], edges)
        daily = days <= DAILY_UP_TO_DAYS
        opening = first.date() if daily else first.date().replace(day=1)
        dates = pl.date_range(opening, last.date(), "1d" if daily else "1mo", eager=True).to_list()
        edges = [int(datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()) for day in dates]
        return cls("day" if daily else "month", [day.isoformat() for day in dates], edges)

    def count(self, starts: NDArray[np.int64]) -> NDArray[np.int64]:
        """How many of these times fall in each period."""
        return np.diff(np.searchsorted(np.sort(starts), self.edges), append=len(starts))
