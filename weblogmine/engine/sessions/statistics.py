"""What a set of sessions says about the whole site, and about each page."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.sessions.schema import NO_REFERRER
from weblogmine.engine.sessions.sections import sections_of
from weblogmine.engine.sessions.trails import NOWHERE, Trails
from weblogmine.engine.sessions.trends import Calendar
from weblogmine.engine.sessions.visits import Visits

# Each band's label, and the least value in it.
DEPTH_BANDS = {"1": 1, "2": 2, "3": 3, "4": 4, "5": 5, "6–7": 6, "8–10": 8, "11–20": 11, "21+": 21}
TIME_BANDS = {"<10s": 0, "10–30s": 10, "30s–1m": 30, "1–3m": 60, "3–10m": 180, "10–30m": 600, "30m+": 1800}
SOURCES_KEPT = 9


@dataclass(frozen=True)
class SiteStatistics:
    sessions: int
    visitors: int
    views: int
    pages: int
    pages_per_session: float  # distinct pages
    single_page_share: float
    depths: dict[str, int]
    has_referrers: bool
    sources: dict[str, int]
    # The rest is empty for baskets. A session of one step has no length that a log can show.
    median_seconds: float | None
    durations: dict[str, int]
    calendar: Calendar | None
    trend: list[int]


def site_statistics(visits: Visits, trails: Trails, time_zone: str) -> SiteStatistics:
    """There must be at least one session."""
    depths = np.bincount(trails.holder_sessions, minlength=len(trails))
    seconds = trails.offsets[trails.bounds[1:] - 1][(trails.lengths > 1) & visits.timed]
    calendar = Calendar.covering(trails.starts, time_zone) if visits.timed else None
    sources = visits.frame["source"].drop_nulls().value_counts().sort("count", "source", descending=[True, False])
    return SiteStatistics(
        sessions=len(trails),
        visitors=visits.frame["visitor"].n_unique(),
        views=int(visits.frame["views"].cast(pl.Int64).sum()),
        pages=len(trails.names),
        pages_per_session=float(depths.mean()),
        single_page_share=float((depths == 1).mean()),
        depths=histogram(depths, DEPTH_BANDS),
        has_referrers=visits.timed and bool((visits.referrers != NO_REFERRER).any()),
        sources=dict(sources.head(SOURCES_KEPT).rows()),
        median_seconds=float(np.median(seconds)) if seconds.size else None,
        durations=histogram(seconds, TIME_BANDS) if seconds.size else {},
        calendar=calendar,
        trend=calendar.count(trails.starts).tolist() if calendar else [],
    )


def page_statistics(trails: Trails) -> pl.DataFrame:
    """A row for each page id. `seconds` is the median time until the next step, where there is one."""
    entries, exits = trails.pages[trails.bounds[:-1]], trails.pages[trails.bounds[1:] - 1]
    return pl.DataFrame(
        {
            "page": trails.names,
            "section": sections_of(trails.names),
            "sessions": np.diff(trails.holder_bounds).astype(np.int64),
            "steps": trails.tally(trails.pages),
            "entries": trails.tally(entries),
            "exits": trails.tally(exits),
            "bounces": trails.tally(entries[trails.lengths == 1]),
            "seconds": _median_stays(trails),
        },
        nan_to_null=True,
    )


def section_statistics(trails: Trails, sections: pl.Series) -> pl.DataFrame:
    """Each section's pages, and the sessions that include any of them. `sections` has an entry for each page id."""
    table = sections.value_counts(name="pages").sort("section")
    ids = sections.cast(pl.Enum(table["section"])).to_physical().to_numpy().astype(np.int64)
    visited = _distinct(np.repeat(ids * len(trails), np.diff(trails.holder_bounds)) + trails.holder_sessions)
    return table.with_columns(sessions=np.bincount(visited // len(trails), minlength=table.height))


def clicked_links(trails: Trails) -> pl.DataFrame:
    """Every `source` and `target`, by page id, between which a click was seen."""
    clicked, size = trails.clicked_from != NOWHERE, len(trails.names)
    pairs = _distinct(trails.clicked_from[clicked].astype(np.int64) * size + trails.pages[clicked])
    return pl.DataFrame({"source": pairs // size, "target": pairs % size}).cast(pl.Int32)


def histogram(values: NDArray[np.integer], bands: dict[str, int]) -> dict[str, int]:
    counts, _ = np.histogram(values, [*bands.values(), np.inf])
    return dict(zip(bands, counts.tolist(), strict=True))


def _distinct(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Several times faster than np.unique, which hashes; narrow numbers sort faster still."""
    keys = np.sort(keys.astype(np.min_scalar_type(keys.max(initial=0))))
    return np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]]).astype(np.int64)


def _median_stays(trails: Trails) -> NDArray[np.float64]:
    followed = ~trails.opens[1:-1]
    pages, stays = trails.pages[:-1][followed], np.diff(trails.offsets)[followed].clip(min=0)
    ordered = np.sort(pages.astype(np.int64) << 32 | stays) & 0xFFFFFFFF
    counts = trails.tally(pages)
    known = counts > 0
    ends, counts = counts.cumsum()[known], counts[known]
    medians = np.full(len(known), np.nan)
    medians[known] = (ordered[ends - 1 - counts // 2] + ordered[ends - counts + counts // 2]) / 2
    return medians
