"""Sessions are counted in bands by their number of distinct pages. A band's counts add up across parts."""

import numpy as np
from numpy.typing import NDArray

BAND_STARTS = (0, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 45, 64, 90, 128, 181, 256, 512)
BAND_COLUMNS = [f"from_{start}" for start in BAND_STARTS]

_BANDS = (np.searchsorted(BAND_STARTS, np.arange(BAND_STARTS[-1] + 1), side="right") - 1).astype(np.int8)


def band_of(lengths: NDArray[np.integer]) -> NDArray[np.int8]:
    return _BANDS.take(lengths, mode="clip")
