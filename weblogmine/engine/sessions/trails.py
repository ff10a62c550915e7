"""Sessions reduced to a few narrow arrays, indexed by page, to answer questions while a page waits."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from mmap import mmap
from typing import Any, NamedTuple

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
    pages: NDArray[np.signedinteger]
    offsets: Indices
    clicked_from: NDArray[np.signedinteger]
    # The holders of every page, end to end: those of page i are at holder_bounds[i]:holder_bounds[i + 1].
    holder_bounds: Indices
    holder_sessions: Indices
    holder_steps: Indices

    @classmethod
    def from_visits(cls, visits: Visits) -> "Trails":
        ids = _stored_types(visits.names)["pages"]
        firsts = np.delete(visits.by_page.steps, visits.by_page.repeats)
        holders = np.bincount(np.delete(visits.by_page.pages, visits.by_page.repeats), minlength=len(visits.names))
        return cls(
            names=visits.names,
            bounds=visits.bounds.astype(np.int32),
            starts=visits.starts,
            pages=visits.pages.astype(ids),
            offsets=visits.offsets,
            clicked_from=_clicks(visits).astype(ids),
            holder_bounds=np.append(0, holders).cumsum(dtype=np.int32),
            holder_sessions=visits.sessions[firsts],
            holder_steps=firsts.astype(np.int32),
        )

    @classmethod
    def from_bytes(cls, names: pl.Series, content: bytes | mmap) -> "Trails":
        """Copies nothing, so of a mapped file only the parts that are used are ever read."""
        types = _stored_types(names)
        sizes = np.frombuffer(content, "<i8", len(types))
        arrays: dict[str, Any] = {}
        start = sizes.nbytes
        for (key, kind), size in zip(types.items(), sizes, strict=True):
            arrays[key] = np.frombuffer(content, kind, size, start)
            start += arrays[key].nbytes
        return cls(names, **arrays)

    def to_bytes(self) -> bytes:
        """The arrays' lengths, then the arrays. Unpacking any compression would take longer than a whole page."""
        arrays = [np.ascontiguousarray(getattr(self, key), kind) for key, kind in _stored_types(self.names).items()]
        return b"".join(array.data for array in (np.array([*map(len, arrays)], "<i8"), *arrays))

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(self.bounds)

    @cached_property
    def opens(self) -> NDArray[np.bool_]:
        """For each step, and for the place after the last, whether a session begins there."""
        opens = np.zeros(len(self.pages) + 1, np.bool_)
        opens[self.bounds] = True
        return opens

    def page_ids(self, names: Iterable[str]) -> list[int]:
        """Raises KeyError for a page that nobody viewed."""
        return [self._ids[name] for name in names]

    def holders(self, page: int) -> Holders:
        span = slice(*self.holder_bounds[page : page + 2])
        return Holders(self.holder_sessions[span], self.holder_steps[span])

    def pages_at(self, steps: Indices, within: NDArray[np.bool_]) -> Indices:
        """The page of each step, or NOWHERE where `within` is false."""
        return np.where(within, self.pages.take(steps, mode="clip"), np.int32(NOWHERE)).astype(np.int32, copy=False)

    def tally(self, pages: NDArray[np.integer]) -> NDArray[np.int64]:
        """How often each page id occurs."""
        return np.bincount(pages, minlength=len(self.names)).astype(np.int64, copy=False)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {name: page for page, name in enumerate(self.names.to_list())}


def _stored_types(names: pl.Series) -> dict[str, str]:
    """The widest first, which keeps every array aligned."""
    ids = "<i2" if len(names) < 2**15 else "<i4"
    indices = ("bounds", "offsets", "holder_bounds", "holder_sessions", "holder_steps")
    return {"starts": "<i8", **dict.fromkeys(indices, "<i4"), "pages": ids, "clicked_from": ids}


def _clicks(visits: Visits) -> Indices:
    """Each step's referring page. On days with no referrer in the log, the step before stands in."""
    if not visits.timed:
        return np.full(len(visits.pages), NOWHERE, dtype=np.int32)
    firsts, sources = visits.bounds[:-1], visits.referrers
    days = visits.starts // 86400 - visits.starts.min() // 86400
    logged = (np.bincount(days, np.logical_or.reduceat(sources != NO_REFERRER, firsts)) > 0)[days]
    if not logged.all():
        previous = np.roll(visits.pages, 1)
        previous[firsts] = NOWHERE
        sources = np.where(logged[visits.sessions], sources, previous)
    return np.where((sources < 0) | (sources == visits.pages), NOWHERE, sources)
