"""Frequent paths: runs of consecutive steps. A session counts once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.sessions.trails import Indices, Trails


@dataclass(frozen=True)
class Path:
    pages: list[str]
    count: int
    members: Indices  # which of the runs given follow it


@dataclass(frozen=True)
class Paths:
    sessions: int  # that reached the starting point
    moved: int  # of those, the ones with a further step in that direction
    commonest: list[Path]


def frequent_paths(trails: Trails, page: int | None, *, backward: bool, steps: int, top: int) -> Paths:
    """The next or previous `steps` steps from a session's first view of a page, in the order they were taken.

    Without a page, paths run forward from the start of sessions, or back from their end. A shorter path is one
    on which the session ended, or began.
    """
    if page is None:
        sessions = np.arange(len(trails), dtype=np.int32)
        origins = trails.bounds[1:] - 1 if backward else trails.bounds[:-1]
    else:
        sessions, origins = trails.holders(page)
    room = origins - trails.bounds[sessions] if backward else trails.bounds[sessions + 1] - 1 - origins
    origins, room = origins[room > 0], np.minimum(room[room > 0], steps)
    commonest = commonest_runs(trails, origins - room if backward else origins, room + 1, top)
    return Paths(len(sessions), len(origins), commonest)


def commonest_runs(trails: Trails, firsts: Indices, lengths: Indices, top: int) -> list[Path]:
    """Groups runs of steps by their pages. Ties go by the pages' names."""
    keys = _run_keys(trails, firsts, lengths)
    distinct, counts = np.unique(keys, return_counts=True)
    paths = []
    for key in distinct[np.argsort(-counts, kind="stable")[:top]]:
        members = np.flatnonzero(keys == key).astype(np.int32)
        first, length = firsts[members[0]], lengths[members[0]]
        pages = trails.names.gather(trails.pages[first : first + length]).to_list()
        paths.append(Path(pages, len(members), members))
    return paths


def _run_keys(trails: Trails, firsts: Indices, lengths: Indices) -> NDArray[np.int64]:
    """Equal for equal runs, and ordered as the runs are."""
    base = len(trails.names) + 1
    keys = np.zeros(len(firsts), dtype=np.int64)
    for place in range(lengths.max(initial=0)):
        if keys.max() >= np.iinfo(np.int64).max // base:
            keys = np.unique(keys, return_inverse=True)[1]
        keys *= base
        keys += trails.pages_at(firsts + place, lengths > place) + 1
    return keys
