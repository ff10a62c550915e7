import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.compiled import kernel

# Longer spells are robots' unless the admin says otherwise; the bound keeps even those linear.
MAX_LOOK_BACK = 1000


@kernel
def by_referrer(
    spells: NDArray[np.int64],
    moments: NDArray[np.int64],
    pages: NDArray[np.int64],
    referrers: NDArray[np.int64],
    referrer_logged: NDArray[np.bool_],
    timeout: int,
) -> NDArray[np.int64]:
    """Each view joins the most recently active session that holds its referrer. A session's number is its first row."""
    sessions = np.empty_like(spells)
    latest = np.empty_like(spells)
    for row in range(len(spells)):
        best = -1
        for earlier in range(row - 1, max(row - MAX_LOOK_BACK, 0) - 1, -1):
            if spells[earlier] != spells[row]:
                break
            active = latest[sessions[earlier]]
            refers = pages[earlier] == referrers[row] or not referrer_logged[row]
            if refers and active > best and moments[row] - moments[active] < timeout:
                best = active
        sessions[row] = row if best < 0 else sessions[best]
        latest[sessions[row]] = row
    return sessions
