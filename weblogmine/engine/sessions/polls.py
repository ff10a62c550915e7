"""A page's script may poll an address that looks like any page's. Only its beat gives it away."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.distinct import row_hash
from weblogmine.engine.sessions.schema import NO_REFERRER, OUTSIDE_REFERRER
from weblogmine.engine.sessions.timeline import count_between

# Requests that follow two others for the same address at the same interval. People who reload are not so steady.
MIN_BEATS = 6
_JITTER_SECONDS = 1


def looks_polled(views: pl.DataFrame, assets: NDArray[np.int64]) -> pl.Series:
    """Marks what another page of a `spell` asks for at a steady beat, and that leads nowhere. Views are in order."""
    page, referrer = pl.col("page_key"), pl.col("referrer")
    again = (page == page.shift(2)) & (page == page.shift()) & (pl.col("spell") == pl.col("spell").shift(2))
    steady = pl.col("time").diff().diff().abs() <= _JITTER_SECONDS
    embedded = (referrer != page) & (referrer != NO_REFERRER) & (referrer != OUTSIDE_REFERRER)
    address = row_hash("spell", "page_key").alias("address")
    beat = again & steady & embedded & (pl.col("status") != 206)
    beats = views.select("spell", "page_key", "moment", beat=beat).filter("beat")
    # A reloaded page asks for its assets again. They are timed to the minute.
    moments = beats["moment"].to_numpy()
    beats = beats.filter(count_between(assets, moments - 59, moments) == 0)
    polled = beats.group_by(address).len().filter(pl.col("len") >= MIN_BEATS)["address"]
    if polled.is_empty():
        return pl.repeat(False, views.height, eager=True)
    referring = views.select(row_hash("spell", "referrer")).to_series()
    # A spell's first view stays, as a page that was opened and then reloaded by the clock.
    follows = pl.col("spell").eq_missing(pl.col("spell").shift())
    return views.select(address.is_in(polled.implode()) & ~address.is_in(referring.implode()) & follows).to_series()
