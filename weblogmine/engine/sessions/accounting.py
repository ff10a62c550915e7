"""What became of each file's views, day by day."""

from datetime import date

import polars as pl

from weblogmine.engine.logs.masking import sample_line
from weblogmine.engine.logs.reasons import PAGE_VIEWS
from weblogmine.engine.sessions.days import days_of

SAMPLES_A_DAY = 2

Tally = dict[int, dict[str, int]]
Samples = dict[int, dict[str, list[str]]]

_GROUP = ("day", "file", "fate")
_SHOWN = ("time", "host", "page", "status", "referrer_host", "agent")


def account(
    settled: list[pl.DataFrame], days: list[date], time_zone: str
) -> tuple[dict[date, Tally], dict[date, Samples]]:
    """Counts and sample lines by day, file and fate, of frames of views that each have a `fate`."""
    views = pl.concat(
        (frame.select(pl.col("file", "fate"), pl.selectors.by_name(_SHOWN, require_all=False)) for frame in settled),
        how="diagonal",
    )
    views = views.with_columns(day=days_of(views["time"], time_zone))
    wanted = pl.col("day").is_in(days)

    tallies: dict[date, Tally] = {day: {} for day in days}
    for day, file, fate, count in views.group_by(_GROUP).len().filter(wanted).sort(_GROUP).iter_rows():
        tallies[day].setdefault(file, {})[fate] = count

    samples: dict[date, Samples] = {day: {} for day in days}
    chosen = views.filter(wanted, pl.col("fate") != PAGE_VIEWS).group_by(_GROUP).head(SAMPLES_A_DAY)
    line = sample_line(pl.lit("GET"), pl.col("page"), pl.lit(None, pl.String))
    for day, file, fate, text in chosen.select(*_GROUP, line).iter_rows():
        samples[day].setdefault(file, {}).setdefault(fate, []).append(text)
    return tallies, samples
