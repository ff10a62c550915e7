"""What marks the sessions that reach a goal page."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import polars as pl

from weblogmine.engine.explain.explanation import Explanation, explain
from weblogmine.engine.explain.features import local_starts, session_cases
from weblogmine.engine.explain.journeys import Journeys, Stage, matching
from weblogmine.engine.sessions.visits import Visits


@dataclass(frozen=True)
class Day:
    date: str
    sessions: int
    conversions: int


@dataclass(frozen=True)
class GoalReport:
    sessions: int
    conversions: int
    # Conversions that began on the goal. They count in the rate, and are left out of the explanation.
    landings: int
    days: list[Day]
    funnel: list[Stage]
    # None if no session, or every session, goes on to the goal.
    explanation: Explanation | None


def explain_goal(
    visits: Visits, goal: str, *, time_zone: str = "UTC", ignored: Sequence[str] = (), dominance: Fraction | None = None
) -> GoalReport:
    """`goal` and `ignored` are page names, in which * stands for any text."""
    journeys = Journeys(visits, matching(visits.names, [goal]))
    rows, explanation = np.flatnonzero(~journeys.landed), None
    if 0 < journeys.converted[rows].sum() < len(rows):
        cases = session_cases(journeys, ignored=matching(visits.names, ignored), time_zone=time_zone).take(rows)
        # A basket's visitor is only its place in its own file.
        explanation = explain(cases, visits.frame["visitor"].to_numpy()[rows] if visits.timed else rows, dominance)
    return GoalReport(
        sessions=len(visits),
        conversions=int(journeys.converted.sum()),
        landings=int(journeys.landed.sum()),
        days=_days(journeys, time_zone) if visits.timed else [],
        funnel=journeys.stages(),
        explanation=explanation,
    )


def _days(journeys: Journeys, time_zone: str) -> list[Day]:
    rows = pl.DataFrame({"date": local_starts(journeys.visits, time_zone).dt.date(), "converted": journeys.converted})
    days = rows.group_by("date").agg(pl.len(), pl.col("converted").sum()).sort("date")
    return [Day(date.isoformat(), sessions, conversions) for date, sessions, conversions in days.iter_rows()]
