"""The three ways to divide a visitor's views into sessions. Each session lies within one spell."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.sessions.days import days_of
from weblogmine.engine.sessions.settings import NONSTOP_SECONDS, SessionSettings


def with_spells(views: pl.DataFrame, settings: SessionSettings) -> pl.DataFrame:
    """Number the `spell`s of ordered views. One that is `nonstop` may have no end, so it is cut at each midnight."""
    moments = views["moment"].to_numpy()
    # By duration, a view exactly one timeout after the first still belongs with it.
    pause = settings.timeout_minutes * 60 + (settings.heuristic == "duration")
    opens = np.diff(moments, prepend=moments[0] - pause) >= pause
    starts = np.flatnonzero(opens)
    nonstop = (np.maximum.reduceat(moments, starts) - moments[starts] >= NONSTOP_SECONDS)[opens.cumsum() - 1]
    days = days_of(views["time"].filter(nonstop), settings.time_zone).to_physical().to_numpy()
    opens[nonstop] |= np.diff(days, prepend=0) != 0
    return views.with_columns(spell=opens.cumsum() - 1, nonstop=nonstop)


def session_numbers(views: pl.DataFrame, settings: SessionSettings) -> NDArray[np.int64]:
    """A number for each of the ordered views, shared by those of one session."""
    spells, moments = views["spell"].to_numpy(), views["moment"].to_numpy()
    timeout = settings.timeout_minutes * 60
    if settings.heuristic == "gap":
        return spells
    if settings.heuristic == "duration":
        return _by_duration(spells, moments, timeout)
    # Numba takes a second to import, which only this heuristic should cost.
    from weblogmine.engine.sessions.referrer_kernel import by_referrer

    pages, referrers, logged = (
        views[name].to_numpy(writable=True) for name in ("page_key", "referrer", "referrer_logged")
    )
    return by_referrer(spells.copy(), moments.copy(), pages, referrers, logged, timeout)


def _by_duration(spells: NDArray[np.int64], moments: NDArray[np.int64], timeout: int) -> NDArray[np.int64]:
    opens = np.zeros(len(spells), bool)
    starts = np.flatnonzero(np.diff(spells, prepend=-1))
    while len(starts):
        opens[starts] = True
        following = moments.searchsorted(moments[starts] + timeout, "right")
        inside = following < len(spells)
        starts = following[inside][spells[following[inside]] == spells[starts[inside]]]
    return opens.cumsum() - 1
