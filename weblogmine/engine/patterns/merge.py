"""From the parts' counts to the exact global ones (Savasere's Partition).

An itemset that is frequent overall is frequent in some part, so the parts' results together hold every one. Parts are
passed as iterables, so that only a few are in memory at a time.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.patterns.bands import BAND_COLUMNS
from weblogmine.engine.patterns.lattice import Lattice, page_rows
from weblogmine.engine.patterns.thresholds import TooManyPatterns

# Reads the given columns of each part's counts, in turn.
Reader = Callable[[Sequence[str]], Iterable[pl.DataFrame]]

COUNT_COLUMNS = ["key", "count", *BAND_COLUMNS]
# Itemsets this near to the threshold are recounted along with the rest, as they are the likeliest to cross it next.
NEAR_SHARE = 0.9
ROWS_PER_FOLD = 2_000_000


def find_candidates(read: Reader, local_min_counts: Sequence[int], min_count: int, limit: int) -> pl.DataFrame:
    """The `key` and `pages` of itemsets to recount. Those that are `needed` may be frequent; the others are near."""
    # A part that does not list an itemset holds it fewer times than its minimum count.
    excesses = (
        counts.with_columns(excess=pl.col("count") - (least - 1))
        for counts, least in zip(read(["key", "count"]), local_min_counts, strict=True)
    )
    totals = _sum_by_key(excesses)
    if (totals["count"] >= min_count).sum() > limit + 1:
        raise TooManyPatterns
    bounds = totals.select("key", bound=pl.col("excess") + sum(least - 1 for least in local_min_counts))
    bounds = bounds.with_columns(needed=(pl.col("bound") >= min_count) | (pl.col("key") == 0))
    near = bounds.filter(pl.col("needed") | (pl.col("bound") >= NEAR_SHARE * min_count))
    chosen = near.sort("needed", "bound", "key", descending=True).head(2 * int(near["needed"].sum()) + 1000)
    return pl.concat(_with_pages(chosen.select("key", "needed"), read)).sort("key")


def covers(keys: pl.Series, candidates: pl.DataFrame) -> bool:
    """Whether a part that knows the counts of these keys needs no recount."""
    needed = candidates["key"].to_numpy()[candidates["needed"].to_numpy()]
    return bool((_places(needed, keys) >= 0).sum() == len(needed))


def complete_counts(
    known: Sequence[pl.DataFrame], candidates: pl.DataFrame, count: Callable[[pl.Series], pl.DataFrame]
) -> pl.DataFrame:
    """One part's known counts, and those of the candidates missing from them. Zeros are kept."""
    counts = pl.concat(frame.select(COUNT_COLUMNS) for frame in known).unique("key")
    missing = candidates.join(counts, on="key", how="anti")
    recounted = count(missing["pages"]).with_columns(missing["key"])
    return pl.concat([counts, recounted.select(COUNT_COLUMNS)]).sort("key")


def add_up(read: Reader, candidates: pl.DataFrame, min_count: int, limit: int) -> tuple[Lattice, NDArray[np.int64]]:
    """The frequent itemsets, shortest first and then by name, and their counts by band."""
    needed = candidates.filter("needed")
    keys = needed["key"].to_numpy()
    # The last column gathers what is not needed.
    bands = np.zeros((len(BAND_COLUMNS), len(keys) + 1), np.int64)
    for counts in read(["key", *BAND_COLUMNS]):
        places = _places(keys, counts["key"])
        for band, column in zip(bands, BAND_COLUMNS, strict=True):
            band[places] += counts[column].to_numpy()
    totals = bands[:, :-1].sum(axis=0)
    frequent = np.flatnonzero((totals >= min_count) | (keys == 0))
    if len(frequent) > limit + 1:
        raise TooManyPatterns
    pages = needed["pages"].gather(frequent)
    names = pages.explode().drop_nulls().unique().sort()
    items = page_rows(names, pages)
    order = np.lexsort((*items.T[::-1], (items >= 0).sum(axis=1)))
    return Lattice(names, items[order], totals[frequent[order]]), np.ascontiguousarray(bands.T[frequent[order]])


def _places(ordered: NDArray[np.int64], keys: pl.Series) -> NDArray[np.int64]:
    """Where each key is among the ordered ones, or -1."""
    places = np.searchsorted(ordered, keys.to_numpy())
    return np.where(ordered.take(places, mode="clip") == keys.to_numpy(), places, -1)


def _sum_by_key(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    pending: list[pl.DataFrame] = []
    rows = 0
    for frame in frames:
        pending.append(frame)
        rows += frame.height
        if rows > max(ROWS_PER_FOLD, pending[0].height):
            pending, rows = [pl.concat(pending).group_by("key").sum()], 0
    return pl.concat(pending).group_by("key").sum()


def _with_pages(unnamed: pl.DataFrame, read: Reader) -> Iterator[pl.DataFrame]:
    """A candidate is frequent in many parts, so the first few name nearly all of them."""
    for counts in read(["key", "pages"]):
        yield unnamed.join(counts, on="key")
        unnamed = unnamed.join(counts, on="key", how="anti")
        if unnamed.is_empty():
            return
