"""Requests on one axis: a row's `moment` sorts by visitor and then time, so a window in time is a range of it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.sessions.schema import NO_REFERRER, OUTSIDE_REFERRER
from weblogmine.engine.sessions.settings import NEARBY_SECONDS

# Room for any date, and for a window around it, before the next visitor begins.
_TIME_BITS = 39
_CHAIN_DOUBLINGS = 6


class Timeline:
    def __init__(self, visitors: pl.Series) -> None:
        self._ranks = visitors.unique().to_frame("visitor").with_row_index("rank").lazy()

    def place(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows of known visitors, with their `moment`, in its order."""
        moment = pl.col("rank").cast(pl.Int64) * (1 << _TIME_BITS) + pl.col("time")
        places = rows.lazy().select("visitor", "time").with_row_index().join(self._ranks, on="visitor")
        found = places.select("index", moment=moment).collect().sort("moment")
        return rows[found["index"]].with_columns(found["moment"])

    def moments(self, rows: pl.DataFrame) -> NDArray[np.int64]:
        return self.place(rows.select("visitor", "time"))["moment"].to_numpy()


def count_between(moments: NDArray[np.int64], first: NDArray[np.int64], last: NDArray[np.int64]) -> NDArray[np.int64]:
    return moments.searchsorted(last, "right") - moments.searchsorted(first, "left")


def with_referrers(rows: pl.DataFrame, hosts: list[str]) -> pl.DataFrame:
    """Add `referrer`, as sessions hold it, and `source`, the outside host."""
    outside = ~pl.col("referrer_host").is_in(hosts)
    return rows.with_columns(
        referrer=pl.when(outside).then(OUTSIDE_REFERRER).otherwise(pl.col("referrer_key").fill_null(NO_REFERRER)),
        source=pl.when(outside).then("referrer_host"),
    )


def adopt_landings(rows: pl.DataFrame) -> pl.DataFrame:
    """A cookie is set by the first answer, so give that request to the cookie that next names it as referrer."""
    if rows["device"].null_count() == rows.height:
        return rows
    followers = (
        rows.drop_nulls(["device", "referrer_key"])
        .group_by("time", visitor="device", page_key="referrer_key")
        .agg(cookie=pl.col("visitor").min())
    )
    return (
        rows.sort("time")
        .join_asof(
            followers.sort("time"),
            on="time",
            by=["visitor", "page_key"],
            strategy="forward",
            tolerance=NEARBY_SECONDS // 2,
            check_sortedness=False,
        )
        .with_columns(visitor=pl.coalesce("cookie", "visitor"))
        .drop("cookie")
    )


def distinct_views(views: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Placed views, one for each visitor, second and page, in their final order; and the rest."""
    moment = pl.col("moment")
    shared = views.select((moment == moment.shift()) | (moment == moment.shift(-1))).to_series().fill_null(False)
    if not shared.any():
        return views, views.clear()
    # Which copy speaks for a view must not depend on the files; which file is credited with it does.
    preference = ["status", "referrer", "source", "verdict", "agent", "referrer_logged", "device"]
    tied = views.with_row_index().filter(shared)
    tied = tied.sort("moment", "page_key", *preference, descending=[False] * 3 + [True] * 6, nulls_last=True)
    view = pl.struct("moment", "page_key").rle_id()
    tied = tied.with_columns(view=view)
    tied = tied.with_columns(tied.select("view", "file").sort("view", "file")["file"])
    first = tied["view"].is_first_distinct()
    kept = _chain_order(tied.filter(first))

    slots = shared.arg_true().to_numpy()
    order, files = np.arange(views.height), views["file"].to_numpy(writable=True)
    order[slots] = -1
    order[slots[first.to_numpy()]] = kept["index"].to_numpy()
    files[kept["index"].to_numpy()] = kept["file"].to_numpy()
    return views.with_columns(file=files)[order[order >= 0]], tied.filter(~first)


def _chain_order(views: pl.DataFrame) -> pl.DataFrame:
    """Within a second, a page comes after the one that referred to it, and otherwise by name."""
    views = views.select("index", "file", "moment", "page", "page_key", "referrer").with_row_index("row")
    parents = views.select("moment", referrer="page_key", parent="row")
    linked = views.join(parents, on=["moment", "referrer"], how="left", maintain_order="left")
    parent = linked["parent"].fill_null(linked["row"]).to_numpy()
    depth = (parent != np.arange(len(parent))).astype(np.int64)
    for _ in range(_CHAIN_DOUBLINGS):
        depth, parent = depth + depth[parent], parent[parent]
    return views.with_columns(depth=depth).sort("moment", "depth", "page")
