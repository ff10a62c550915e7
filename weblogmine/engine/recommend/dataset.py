"""Sessions, or a table of ratings, in the form that recommenders read."""

from dataclasses import dataclass
from typing import BinaryIO, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.errors import InputError
from weblogmine.engine.recommend.base import largest
from weblogmine.engine.recommend.histories import Histories, bounds_of
from weblogmine.engine.sessions.visits import Visits
from weblogmine.engine.tables import find_column, read_table, require_numbers

Ratings = Literal["none", "views", "time"]

MAX_PAGES = 20_000
MAX_LENGTH = 500
TOP_RATING = 5
READING_SECONDS = (10, 30, 60, 180)  # where ratings 2 to 5 begin

_HEADINGS = {
    "user": ("user", "user id", "visitor", "visitor id", "customer", "customer id", "session", "session id", "uid"),
    "item": ("item", "item id", "page", "url", "product", "product id", "movie", "movie id", "book id", "sku"),
    "rating": ("rating", "ratings", "score", "stars", "value"),
}


@dataclass(frozen=True, eq=False)
class Dataset:
    histories: Histories
    names: pl.Series  # by page id
    starts: NDArray[np.int64] | None = None  # of each history, rising, in seconds since the epoch
    scale: float = 1.0  # the size of the histories' rating 1, in the source's units


def from_visits(visits: Visits, ratings: Ratings = "none") -> Dataset:
    if ratings != "none" and not visits.timed:
        raise InputError("Baskets have neither repeated views nor times, so they give no ratings.")
    keys = visits.sessions.astype(np.int64) * len(visits.names) + visits.pages
    _, first, entry_of_step = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    values = _ratings(visits, ratings, entry_of_step)[order] if ratings != "none" else np.ones(len(order))
    histories = Histories(
        bounds_of(np.bincount(visits.sessions[first], minlength=len(visits))),
        visits.pages[first[order]],
        values.astype(np.float32),
        len(visits.names),
        ordered=visits.timed,
        rated=ratings != "none",
    )
    if not visits.timed:
        return Dataset(*_bounded(histories, visits.names))
    by_time = np.argsort(visits.starts, kind="stable")
    return Dataset(*_bounded(histories.take(by_time), visits.names), visits.starts[by_time], TOP_RATING)


def read_ratings(stream: BinaryIO) -> pl.DataFrame:
    """The columns user, item and rating. A repeated pair keeps its last rating, and an empty rating is none."""
    table = read_table(stream)
    user, item, rating = _rating_columns(table)
    rows = pl.DataFrame(
        {
            "user": _identities(table[user]),
            "item": _identities(table[item]),
            "rating": require_numbers(table[rating]),
        }
    ).filter(pl.col("rating").is_finite())
    if rows.is_empty():
        raise InputError(f'Column "{rating}" holds no rating.')
    for column, heading in (("user", user), ("item", item)):
        if missing := rows[column].null_count():
            raise InputError(f'Column "{heading}" is empty in {missing:,} of the rows that have a rating.')
    return rows.unique(["user", "item"], keep="last").sort("user", "item")


def from_ratings(rows: pl.DataFrame) -> Dataset:
    """`rows` is what `read_ratings` gave. Zero means unrated, so a scale that reaches it is moved up."""
    values = rows["rating"].to_numpy()
    if values.min() <= 0:
        values = values - values.min() + (np.ptp(values) / 4 or 1)
    histories = Histories(
        bounds_of(rows["user"].rle().struct.field("len").to_numpy()),
        (rows["item"].rank("dense").to_numpy() - 1).astype(np.int32),
        (values / values.max()).astype(np.float32),
        rows["item"].n_unique(),
        rated=True,
    )
    return Dataset(*_bounded(histories, rows["item"].unique().sort()), scale=float(values.max()))


def _rating_columns(table: pl.DataFrame) -> list[str]:
    """By name. In a table of just three columns, those left over are taken in order, unless one is a time."""
    found = {role: find_column(table, *headings) for role, headings in _HEADINGS.items()}
    taken = {*found.values(), find_column(table, "timestamp", "time", "date")}
    spare = iter([column for column in table.columns if column not in taken] if table.width == 3 else [])
    columns = [column or next(spare, "") for column in found.values()]
    if "" in columns:
        role = list(found)[columns.index("")]
        raise InputError(f'No column is named "{role}". The table needs the columns user, item and rating.')
    return columns


def _identities(column: pl.Series) -> pl.Series:
    """Ann, ANN and "Ann." are one name. In an address, or a code with digits, case may be all that differs."""
    texts = column.cast(pl.String).str.normalize("NFKC")
    return texts.zip_with(
        texts.str.contains(r"[\d/]").fill_null(True), texts.str.to_lowercase().str.strip_chars_end(".")
    )


def _ratings(visits: Visits, kind: Ratings, entry_of_step: NDArray[np.int64]) -> NDArray[np.float64]:
    if kind == "views":
        return np.minimum(np.bincount(entry_of_step), TOP_RATING) / TOP_RATING
    return (np.digitize(np.bincount(entry_of_step, _seconds_on_page(visits)), READING_SECONDS) + 1) / TOP_RATING


def _seconds_on_page(visits: Visits) -> NDArray[np.float64]:
    """Nothing times a session's last step, so it gets the page's median, or else the site's."""
    steps = pl.DataFrame({"session": visits.sessions, "page": visits.pages, "time": visits.times})
    timed = pl.when(pl.col("session").shift(-1) == pl.col("session")).then(pl.col("time").shift(-1) - pl.col("time"))
    seconds = pl.col("seconds")
    filled = pl.coalesce(seconds, seconds.median().over("page"), seconds.median(), 0)
    return steps.with_columns(seconds=timed).select(filled).to_series().to_numpy()


def _bounded(histories: Histories, names: pl.Series) -> tuple[Histories, pl.Series]:
    """Only the most viewed pages, and the first of those in a very long history."""
    pages = np.sort(largest(histories.page_counts, np.arange(len(names)), MAX_PAGES))
    ids = np.full(len(names), -1, dtype=np.int32)
    ids[pages] = np.arange(len(pages))
    kept = histories.keep(ids[histories.pages] >= 0)
    kept = kept.keep(kept.places < MAX_LENGTH)
    return Histories(kept.bounds, ids[kept.pages], kept.ratings, len(pages), kept.ordered, kept.rated), names[pages]
