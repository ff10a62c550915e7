"""Days in a site's time zone."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

# Every zone's offset, and so every midnight, is a multiple of this.
_QUARTER_HOUR = 900


def day_bounds(day: date, time_zone: str) -> tuple[int, int]:
    """The day's first second and the next day's."""
    return _midnight(day, time_zone), _midnight(day + timedelta(days=1), time_zone)


def days_of(times: pl.Series, time_zone: str) -> pl.Series:
    """The Date of each time: the day whose `day_bounds` hold it."""
    zone = ZoneInfo(time_zone)
    quarters = (times // _QUARTER_HOUR).unique().to_list()
    seen = {datetime.fromtimestamp(quarter * _QUARTER_HOUR, zone).date() for quarter in quarters}
    days = sorted(seen | {day + timedelta(days=1) for day in seen})
    midnights = np.array([_midnight(day, time_zone) for day in days], np.int64)
    return pl.Series(times.name, days, pl.Date).gather(midnights.searchsorted(times.to_numpy(), "right") - 1)


def _midnight(day: date, time_zone: str) -> int:
    return int(datetime.combine(day, time(), ZoneInfo(time_zone)).timestamp())
