"""The sessions frame: one row a session. People's rows are stored as Parquet, one file a segment."""

import polars as pl

# A referrer is `stable_hashes` of the page's name, or one of these.
NO_REFERRER = -1
OUTSIDE_REFERRER = -2

SESSION_SCHEMA = pl.Schema(
    {
        "start": pl.Int64(),  # seconds since the epoch; null for a basket
        "visitor": pl.Int64(),
        "agent": pl.String(),
        "source": pl.String(),  # the outside host that sent the visitor, if any
        "views": pl.Int32(),  # reloads count
        # One entry a step.
        "pages": pl.List(pl.String()),
        "offsets": pl.List(pl.Int32()),  # seconds since the start
        "referrers": pl.List(pl.Int64()),
        # One entry for each redirect or error met on asking for a page, in time order.
        "miss_pages": pl.List(pl.String()),
        "miss_offsets": pl.List(pl.Int32()),
        "miss_referrers": pl.List(pl.Int64()),
        "miss_statuses": pl.List(pl.Int16()),
    }
)


def sessions_from_pages(pages: pl.Series) -> pl.DataFrame:
    """Sessions of which only the pages are known, such as baskets. Each has a visitor of its own."""
    steps = pl.col("pages").list
    known = pl.DataFrame({"pages": pages.cast(pl.List(pl.String))}).with_columns(
        visitor=pl.int_range(pl.len()),
        views=steps.len(),
        offsets=steps.eval(pl.element().is_null().cast(pl.Int32)),
        referrers=steps.eval(pl.element().is_null().cast(pl.Int64) + NO_REFERRER),
    )
    return known.select(
        (pl.col(name) if name in known.columns else pl.lit([] if isinstance(kind, pl.List) else None))
        .cast(kind)
        .alias(name)
        for name, kind in SESSION_SCHEMA.items()
    )
