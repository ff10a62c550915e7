"""What happens around one page."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from weblogmine.engine.sessions.statistics import TIME_BANDS, histogram
from weblogmine.engine.sessions.trails import Indices, Trails


@dataclass(frozen=True)
class PageFlow:
    """Counts of steps. With the page's entries and exits, each side adds up to all the steps on it."""

    came_from: pl.DataFrame  # page and count, largest first
    went_to: pl.DataFrame
    stays: dict[str, int]


def page_flow(trails: Trails, page: int) -> PageFlow:
    steps = trails.steps_on(page)
    sessions = trails.sessions[steps]
    preceded = steps[steps > trails.bounds[sessions]]
    followed = steps[steps + 1 < trails.bounds[sessions + 1]]
    return PageFlow(
        came_from=_ranked(trails, preceded - 1),
        went_to=_ranked(trails, followed + 1),
        stays=histogram(trails.offsets[followed + 1] - trails.offsets[followed], TIME_BANDS),
    )


def seen_with(trails: Trails, page: int) -> pl.DataFrame:
    """The other pages in this page's sessions, each with its `count` of those sessions, largest first."""
    holds = np.zeros(len(trails), dtype=np.bool_)
    holds[trails.holders(page).sessions] = True
    return _ranked(trails, np.flatnonzero(holds[trails.sessions] & trails.first & (trails.pages != page)))


def _ranked(trails: Trails, steps: Indices) -> pl.DataFrame:
    counts = pl.DataFrame({"page": trails.names, "count": trails.tally(trails.pages[steps])})
    return counts.filter(pl.col("count") > 0).sort("count", descending=True, maintain_order=True)
