"""What happens around one page."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.sessions.statistics import TIME_BANDS, histogram
from weblogmine.engine.sessions.trails import Trails

# Blocks that fit the processor's cache are looked up several times faster than whole arrays.
STEPS_AT_A_TIME = 1 << 16


@dataclass(frozen=True)
class PageFlow:
    """Counts of steps. With the page's entries and exits, each side adds up to all the steps on it."""

    came_from: pl.DataFrame  # page and count, largest first
    went_to: pl.DataFrame
    stays: dict[str, int]


def page_flow(trails: Trails, page: int) -> PageFlow:
    steps = np.flatnonzero(trails.pages == page)
    preceded, followed = steps[~trails.opens[steps]], steps[~trails.opens[steps + 1]]
    return PageFlow(
        came_from=_ranked(trails, trails.tally(trails.pages[preceded - 1])),
        went_to=_ranked(trails, trails.tally(trails.pages[followed + 1])),
        stays=histogram(trails.offsets[followed + 1] - trails.offsets[followed], TIME_BANDS),
    )


def seen_with(trails: Trails, page: int) -> pl.DataFrame:
    """The other pages in this page's sessions, each with its `count` of those sessions, largest first."""
    holds = np.zeros(len(trails), dtype=np.bool_)
    holds[trails.holders(page).sessions] = True
    blocks = np.array_split(trails.holder_sessions, 1 + len(trails.holder_sessions) // STEPS_AT_A_TIME)
    shared = np.concatenate([holds.take(block) for block in blocks])
    counts = np.add.reduceat(shared, trails.holder_bounds[:-1], dtype=np.int32)
    counts[page] = 0
    return _ranked(trails, counts)


def _ranked(trails: Trails, counts: NDArray[np.integer]) -> pl.DataFrame:
    table = pl.DataFrame({"page": trails.names, "count": counts})
    return table.filter(pl.col("count") > 0).sort("count", descending=True, maintain_order=True)
