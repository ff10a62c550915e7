"""What marks the sessions that reach a goal page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.explain.explanation import Explanation, explain
from weblogmine.engine.explain.features import local_starts, session_cases
from weblogmine.engine.explain.journeys import GoalJourneys, Stage, matching
from weblogmine.engine.sessions.visits import Visits

MAX_HOURLY_SPAN = timedelta(days=2)
MAX_DAILY_SPAN = timedelta(days=120)


@dataclass(frozen=True)
class Timeline:
    """An entry for every hour, day or week from the first session to the last, in the site's time."""

    unit: str
    starts: list[str]
    sessions: list[int]
    conversions: list[int]


@dataclass(frozen=True)
class GoalReport:
    sessions: int
    conversions: int
    # Conversions that began on the goal. They count in the rate, and are left out of the explanation.
    landings: int
    timeline: Timeline | None
    funnel: list[Stage]
    # None if no session, or every session, goes on to the goal.
    explanation: Explanation | None


def explain_goal(
    visits: Visits, goal: str, *, time_zone: str = "UTC", ignored: Sequence[str] = (), dominance: Fraction | None = None
) -> GoalReport:
    """`goal` and `ignored` are page names, in which * stands for any text."""
    journeys = GoalJourneys(visits, matching(visits.names, [goal]))
    rows, explanation = np.flatnonzero(~journeys.landed), None
    if 0 < journeys.converted[rows].sum() < len(rows):
        cases = session_cases(journeys, ignored=matching(visits.names, ignored), time_zone=time_zone).take(rows)
        explanation = explain(cases, _groups(visits)[rows], dominance)
    return GoalReport(
        sessions=len(visits),
        conversions=int(journeys.converted.sum()),
        landings=int(journeys.landed.sum()),
        timeline=_timeline(journeys, time_zone) if visits.timed else None,
        funnel=journeys.stages(),
        explanation=explanation,
    )


def _groups(visits: Visits) -> NDArray[np.int64]:
    """A visitor is known by when they first came, since their hash differs between two sites with the same logs."""
    if not visits.timed:
        return np.arange(len(visits))
    return visits.frame.select(pl.col("start").min().over("visitor")).to_series().to_numpy()


def _timeline(journeys: GoalJourneys, time_zone: str) -> Timeline:
    span = timedelta(seconds=int(np.ptp(journeys.visits.starts)))
    unit = "hour" if span <= MAX_HOURLY_SPAN else "day" if span <= MAX_DAILY_SPAN else "week"
    every = f"1{unit[0]}"
    starts = local_starts(journeys.visits, time_zone).dt.replace_time_zone(None).dt.truncate(every)
    rows = pl.DataFrame({"start": starts, "converted": journeys.converted})
    totals = rows.group_by("start").agg(pl.len(), pl.col("converted").sum()).sort("start")
    filled = totals.upsample("start", every=every).fill_null(0)
    labels = filled["start"].dt.strftime("%F %H:00" if unit == "hour" else "%F")
    return Timeline(unit, labels.to_list(), filled["len"].to_list(), filled["converted"].to_list())
