"""Firefox fetches a page's rel="next" link unasked, and most logs omit the header that says so."""

import polars as pl

from weblogmine.engine.logs.distinct import row_hash

# It does so once the page has finished loading.
MAX_DELAY_SECONDS = 20


def is_firefox() -> pl.Expr:
    return pl.col("agent").str.contains("Firefox/", literal=True).fill_null(False)


def looks_prefetched(views: pl.DataFrame, owner: str, referrer: str) -> pl.Series:
    """Marks views that come hard on the page that refers to them and lead nowhere. Each `owner`'s are in order."""
    page, source = pl.col("page_key"), pl.col(referrer)
    prompt = (pl.col(owner) == pl.col(owner).shift()) & (pl.col("time").diff() <= MAX_DELAY_SECONDS)
    referring = views.filter(source != page).select(row_hash(owner, referrer)).to_series()
    leads_on = row_hash(owner, "page_key").is_in(referring.implode())
    return views.select(prompt & (source == page.shift()) & (source != page) & ~leads_on).to_series().fill_null(False)
