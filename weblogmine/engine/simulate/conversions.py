"""Purchases planted in sessions, with chances of the caller's choosing."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.sessions.schema import SESSION_SCHEMA, sessions_from_pages
from weblogmine.engine.sessions.visits import Visits

FUNNEL = ("/cart", "/checkout", "/thanks")
GOAL = FUNNEL[-1]


def viewed(visits: Visits, page: str) -> NDArray[np.bool_]:
    return visits.frame["pages"].list.contains(page).to_numpy()


def with_purchases(visits: Visits, weights: NDArray, *, rate: float = 0.01, seed: int = 0) -> Visits:
    """Sessions go on to GOAL in proportion to their weights, and twice as many give up on the way."""
    draws = np.random.default_rng(seed).random(len(visits)) / (rate * weights / weights.mean())
    endings = pl.Series([list(FUNNEL[:steps]) for steps in (3, 2, 1, 0)]).gather(np.minimum(draws, 3).astype(int))
    steps = sessions_from_pages(visits.frame["pages"].list.concat(endings))
    kept = visits.frame.select("start", "visitor", "agent", "source")
    return Visits(steps.with_columns(kept).select(SESSION_SCHEMA.names()))
