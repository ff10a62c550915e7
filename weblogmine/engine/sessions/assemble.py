"""Folding views, and the redirects and errors around them, into one row a session."""

import numpy as np
import polars as pl

from weblogmine.engine.sessions.schema import NO_REFERRER, OUTSIDE_REFERRER, SESSION_SCHEMA
from weblogmine.engine.sessions.settings import MAX_TIMEOUT_MINUTES

MAX_MISSES = 100

# A redirect comes just before the view that it leads to.
_MISS_LEAD_SECONDS = 60
_MISS_COLUMNS = [name for name in SESSION_SCHEMA if name.startswith("miss_")]


def assemble(views: pl.DataFrame, misses: pl.DataFrame, *, max_steps: int | None = None) -> pl.DataFrame:
    """SESSION_SCHEMA plus `file` and `fate`. Views, sorted by it, and misses have a `session`."""
    session = pl.col("session")
    opens = session.ne_missing(session.shift())
    views = views.with_columns(opens=opens, start=pl.when(opens).then("time").forward_fill())
    heads = views.with_row_index().filter("opens")
    steps = views.lazy().filter(pl.col("opens") | (pl.col("page_key") != pl.col("page_key").shift()))
    lists = (
        steps.select(session.set_sorted(), pages="page", offsets=_offset(), referrers="referrer")
        .group_by("session", maintain_order=True)
        .agg(pl.all().head(max_steps) if max_steps else pl.all())
        .drop("session")
        .collect()
    )
    sessions = heads.select(
        "session",
        "start",
        "visitor",
        "agent",
        "source",
        "file",
        "fate",
        views=(pl.col("index").shift(-1, fill_value=views.height) - pl.col("index")).cast(pl.Int32),
    ).hstack(lists)
    return _with_misses(sessions, misses).select(*SESSION_SCHEMA, "file", "fate")


def attach_misses(misses: pl.DataFrame, views: pl.DataFrame, timeout: int) -> pl.DataFrame:
    """Give each placed miss the `session` of the visitor's last view, or else of one that follows at once.

    A link on the site may be clicked in a tab that has been open for hours, so such a miss looks further back.
    """
    sessions = views.select("moment", "session")
    clicked = ~pl.col("referrer").is_in([NO_REFERRER, OUTSIDE_REFERRER])
    return (
        misses.join_asof(sessions, on="moment", tolerance=timeout - 1)
        .join_asof(sessions, on="moment", strategy="forward", tolerance=_MISS_LEAD_SECONDS)
        .join_asof(sessions, on="moment", tolerance=MAX_TIMEOUT_MINUTES * 60 - 1, suffix="_earlier")
        .with_columns(session=pl.coalesce("session", "session_right", pl.when(clicked).then("session_earlier")))
        .drop_nulls("session")
    )


def _offset() -> pl.Expr:
    return (pl.col("time") - pl.col("start")).cast(pl.Int32)


def _with_misses(sessions: pl.DataFrame, misses: pl.DataFrame) -> pl.DataFrame:
    lists = (
        misses.lazy()
        .join(sessions.lazy().select("session", "start"), on="session")
        .select("session", miss_offsets=_offset(), miss_pages="page", miss_statuses="status", miss_referrers="referrer")
        .unique()
        .sort(pl.all())
        .group_by("session")
        .agg(pl.all().head(MAX_MISSES))
        .collect()
    )
    # Row 0 is the empty lists of a session without misses.
    empty = pl.DataFrame({name: [[]] for name in _MISS_COLUMNS}, {name: SESSION_SCHEMA[name] for name in _MISS_COLUMNS})
    rows = sessions.select("session").join(
        lists.select("session").with_row_index(offset=1), on="session", how="left", maintain_order="left"
    )
    return sessions.hstack(pl.concat([empty, lists.select(_MISS_COLUMNS)])[rows["index"].fill_null(0)])


def starting_between(sessions: pl.DataFrame, first: int, end: int) -> pl.DataFrame:
    """In order of start and then content, so that two sites with the same log, but different keys, agree."""
    starts = sessions["start"].to_numpy()
    order = np.flatnonzero((first <= starts) & (starts < end))
    order = order[starts[order].argsort()]
    same = np.diff(starts[order], prepend=-1, append=-1) == 0
    tied = same[1:] | same[:-1]
    if tied.any():
        content = [name for name in SESSION_SCHEMA if name not in ("start", "pages", "visitor")]
        ranks = sessions[order[tied]].select(pl.arg_sort_by("start", "pages", *content, "visitor"))
        order[tied] = order[tied][ranks.to_series()]
    return sessions[order]
