"""Sessions reduced to a few narrow arrays, which load fast enough to answer questions while a page waits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.sessions.schema import NO_REFERRER
from weblogmine.engine.sessions.visits import Visits

Indices = NDArray[np.int32]

# In place of a page: before a session's first step, after its last, or as the source of a step without a click.
NOWHERE = -1


class Holders(NamedTuple):
    """The sessions that include a page, in order, and the step at which each first reached it."""

    sessions: Indices
    steps: Indices


@dataclass(frozen=True, eq=False)
class Trails:
    """Page ids, `bounds` and steps are as in Visits."""

    names: pl.Series
    bounds: Indices
    starts: NDArray[np.int64]
    pages: NDArray[np.unsignedinteger]
    offsets: Indices
    clicked_from: Indices
    first: NDArray[np.bool_]  # whether the step is its session's first on that page
    _holders: dict[int, Holders] = field(default_factory=dict, repr=False)

    @classmethod
    def from_visits(cls, visits: Visits) -> "Trails":
        pages = visits.pages.astype(np.uint16 if len(visits.names) <= 1 << 16 else np.uint32)
        offsets = (visits.times - visits.starts[visits.sessions]).astype(np.int32)
        first = _first_views(pages, visits.sessions)
        return cls(visits.names, visits.bounds.astype(np.int32), visits.starts, pages, offsets, _clicks(visits), first)

    @classmethod
    def from_frames(cls, frames: Mapping[str, pl.DataFrame]) -> "Trails":
        sessions = frames["sessions"]
        bounds = np.concatenate(([0], sessions["length"].cum_sum().to_numpy()), dtype=np.int32)
        steps = {column.name: column.to_numpy() for column in frames["steps"]}
        return cls(frames["pages"]["page"], bounds, sessions["start"].to_numpy(), **steps)

    def frames(self) -> dict[str, pl.DataFrame]:
        return {
            "pages": self.names.to_frame("page"),
            "sessions": pl.DataFrame({"start": self.starts, "length": self.lengths}),
            "steps": pl.DataFrame({key: getattr(self, key) for key in ("pages", "offsets", "clicked_from", "first")}),
        }

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(self.bounds)

    @cached_property
    def sessions(self) -> Indices:
        """The session of each step."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def page_ids(self, names: Iterable[str]) -> list[int]:
        """Raises KeyError for a page that nobody viewed."""
        return [self._ids[name] for name in names]

    def steps_on(self, page: int) -> Indices:
        return np.flatnonzero(self.pages == page).astype(np.int32)

    def holders(self, page: int) -> Holders:
        if page not in self._holders:
            steps = self.steps_on(page)
            steps = steps[self.first[steps]]
            self._holders[page] = Holders(self.sessions[steps], steps)
        return self._holders[page]

    def pages_at(self, steps: Indices, within: NDArray[np.bool_]) -> Indices:
        """The page of each step, or NOWHERE where `within` is false."""
        return np.where(within, self.pages.take(steps, mode="clip"), np.int32(NOWHERE)).astype(np.int32, copy=False)

    def tally(self, pages: NDArray[np.integer]) -> NDArray[np.int64]:
        """How often each page id occurs."""
        return np.bincount(pages, minlength=len(self.names)).astype(np.int64, copy=False)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {name: page for page, name in enumerate(self.names.to_list())}


def _first_views(pages: NDArray[np.unsignedinteger], sessions: Indices) -> NDArray[np.bool_]:
    order = np.argsort(pages, kind="stable")
    pages, sessions = pages[order], sessions[order]
    first = np.ones(len(order), dtype=np.bool_)
    first[order[1:]] = (pages[1:] != pages[:-1]) | (sessions[1:] != sessions[:-1])
    return first


def _clicks(visits: Visits) -> Indices:
    """Each step's referring page. On days with no referrer in the log, the step before stands in."""
    if not visits.timed:
        return np.full(len(visits.pages), NOWHERE, dtype=np.int32)
    previous = np.roll(visits.pages, 1)
    previous[visits.bounds[:-1]] = NOWHERE
    days = (visits.starts // 86400 - visits.starts.min() // 86400).astype(np.int32)[visits.sessions]
    logged = np.bincount(days, visits.referrers != NO_REFERRER) > 0
    sources = np.where(logged[days], visits.referrers, previous)
    return np.where((sources < 0) | (sources == visits.pages), NOWHERE, sources).astype(np.int32)
