"""Sessions as flat integer arrays: the form in which every later stage reads them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.sessions.by_page import StepsByPage
from weblogmine.engine.sessions.schema import NO_REFERRER, OUTSIDE_REFERRER, sessions_from_pages

# A page of the site that nobody in these sessions viewed.
UNSEEN_REFERRER = -3


@dataclass(frozen=True, eq=False)
class Visits:
    """A page's id is its place in `names`, which is sorted. Session i has steps bounds[i]:bounds[i + 1]."""

    frame: pl.DataFrame  # SESSION_SCHEMA, though the pages may be Categorical

    @classmethod
    def from_pages(cls, sessions: Iterable[Sequence[str]]) -> "Visits":
        return cls(sessions_from_pages(pl.Series([list(pages) for pages in sessions], dtype=pl.List(pl.String))))

    def __len__(self) -> int:
        return self.frame.height

    @property
    def timed(self) -> bool:
        """False for baskets, which have neither times nor an order."""
        return len(self) > 0 and not self.frame["start"].has_nulls()

    @property
    def names(self) -> pl.Series:
        return self._numbered[0]

    @cached_property
    def bounds(self) -> NDArray[np.int64]:
        return np.concatenate(([0], self.frame["pages"].list.len().to_numpy().cumsum(dtype=np.int64)))

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return self.frame["start"].fill_null(0).to_numpy()

    @property
    def pages(self) -> NDArray[np.int32]:
        """The page id of each step."""
        return self._numbered[1]

    @cached_property
    def _numbered(self) -> tuple[pl.Series, NDArray[np.int32]]:
        steps = self._flat("pages")
        steps = steps.cast(pl.Categorical(pl.Categories.random())) if steps.dtype == pl.String else steps
        distinct, codes = steps.unique().sort(), steps.to_physical().to_numpy()
        ids = np.empty(codes.max(initial=0) + 1, np.int32)
        ids[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
        return distinct.cast(pl.String), ids[codes]

    @cached_property
    def sessions(self) -> NDArray[np.int32]:
        """The session of each step."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))

    @cached_property
    def by_page(self) -> StepsByPage:
        return StepsByPage.of(self.pages, self.sessions)

    @property
    def offsets(self) -> NDArray[np.int32]:
        """For each step, the seconds since its session began."""
        return self._flat("offsets").to_numpy()

    @cached_property
    def times(self) -> NDArray[np.int64]:
        """The time of each step."""
        return self.starts[self.sessions] + self.offsets

    @cached_property
    def referrers(self) -> NDArray[np.int32]:
        """For each step, the referring page's id or one of the three negative *_REFERRER values."""
        return self._referrer_ids(self._flat("referrers")).to_numpy(writable=True)

    @cached_property
    def misses(self) -> pl.DataFrame:
        """Redirects and errors: session, time, page (a name), referrer (as in `referrers`) and status."""
        columns = ["miss_pages", "miss_offsets", "miss_referrers", "miss_statuses"]
        rows = (
            self.frame.select("start", *columns)
            .with_row_index("session")
            .filter(pl.col("miss_pages").list.len() > 0)
            .explode(columns)
        )
        return rows.select(
            session=pl.col("session").cast(pl.Int32),
            time=pl.col("start") + pl.col("miss_offsets"),
            page="miss_pages",
            referrer=self._referrer_ids(rows["miss_referrers"]),
            status="miss_statuses",
        )

    def page_id(self, name: str) -> int | None:
        return self.names.index_of(name)

    def _flat(self, column: str) -> pl.Series:
        return self.frame[column].explode(empty_as_null=False)

    def _referrer_ids(self, keys: pl.Series) -> pl.Series:
        special = pl.Series([NO_REFERRER, OUTSIDE_REFERRER])
        known = pl.concat([special, self._name_hashes])
        ids = pl.concat([special, pl.int_range(len(self.names), eager=True)])
        return keys.replace_strict(known, ids, default=UNSEEN_REFERRER, return_dtype=pl.Int32)

    @cached_property
    def _name_hashes(self) -> pl.Series:
        return stable_hashes(self.names)
