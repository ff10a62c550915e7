"""The best pages to carry a banner or link for a page that is to be promoted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from weblogmine.engine.advice.arrays import Flags, Floats, Ints
from weblogmine.engine.advice.public import is_private
from weblogmine.engine.sessions.visits import Visits

MAX_SESSIONS = 100_000
# A page's affinity is pulled towards 1 as if by this many ordinary meetings.
_PRIOR = 3
_MIN_REACH = 3


@dataclass(frozen=True)
class Carrier:
    page: str
    reach: int  # sessions that saw it but not the promoted page
    added_reach: int  # those of them that saw no better carrier
    affinity: float  # its sessions include the promoted page this many times as often as others of their length


@dataclass(frozen=True, eq=False)
class Audience:
    """Who saw what: small enough to read while a page waits."""

    pages: pl.DataFrame  # page; a page's id is its row
    seen: pl.DataFrame  # session, page

    @classmethod
    def of(cls, visits: Visits) -> "Audience":
        first = max(0, len(visits) - MAX_SESSIONS)
        new = ~visits.by_page.returned
        new[: visits.bounds[first]] = False
        seen = pl.DataFrame({"session": visits.sessions[new] - first, "page": visits.pages[new]})
        return cls(visits.names.to_frame("page"), seen)

    @cached_property
    def private(self) -> Flags:
        return is_private(self.pages["page"])

    def stand_ins(self, page: str) -> Flags:
        """The page itself or, if nobody has seen it yet, the others in its folder."""
        names, folder = self.pages["page"], page.rpartition("/")[0]
        if page in names or not folder:
            return (names == page).to_numpy()
        return (names.str.starts_with(f"{folder}/") | (names == folder)).to_numpy()

    def carriers(self, page: str, count: int = 10) -> list[Carrier]:
        """Picked one by one, each by affinity times the sessions that the earlier ones do not reach."""
        sessions, pages, names = self.seen["session"].to_numpy(), self.seen["page"].to_numpy(), self.pages["page"]
        affinity = _affinity(sessions, pages, self.stand_ins(page))
        is_page = (names == page).to_numpy()
        open_rows = ~_session_has(sessions, is_page[pages])
        reach = np.bincount(pages[open_rows], minlength=len(names))
        added = reach.copy()
        carriers: list[Carrier] = []
        usable = ~self.private
        while len(carriers) < count and (worth := added * affinity * (usable & (added >= _MIN_REACH))).any():
            best = int(worth.argmax())
            carriers.append(Carrier(names[best], int(reach[best]), int(added[best]), float(affinity[best])))
            covered = open_rows & _session_has(sessions, pages == best)
            added -= np.bincount(pages[covered], minlength=len(names))
            open_rows &= ~covered
        return carriers


def _session_has(sessions: Ints, rows: Flags) -> Flags:
    """For each row, whether its session has one of `rows`."""
    flagged = np.zeros(sessions.max(initial=0) + 1, bool)
    flagged[sessions[rows]] = True
    return flagged[sessions]


def _affinity(sessions: Ints, pages: Ints, wanted: Flags) -> Floats:
    # Long sessions hold everything, so each is compared with others of its length.
    lengths = np.minimum(np.bincount(sessions), 30)[sessions]
    has = _session_has(sessions, wanted[pages])
    others = ~wanted[pages] if wanted.sum() == 1 else np.ones(len(pages), bool)
    chance = np.bincount(lengths, has & others) / np.maximum(np.bincount(lengths, others), 1)
    met, expected = np.bincount(pages, has, len(wanted)), np.bincount(pages, chance[lengths], len(wanted))
    return (met + _PRIOR) / (expected + _PRIOR)
