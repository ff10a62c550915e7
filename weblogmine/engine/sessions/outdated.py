"""Browsers update themselves, while a script keeps the agent that its author once copied into it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.columns import on_distinct

# Longer than any browser's extended support, or the life of most phones.
OUTDATED_YEARS = 5

_YEAR_SECONDS = 31_557_600
# Some versions -> the year in which the next came out. Those between are interpolated; later ones never age.
_SUPERSEDED: dict[str, dict[float, float]] = {
    r"Chrome/([0-9]+)": {1: 2009.4, 9: 2011.2, 47: 2016.1, 93: 2021.7, 119: 2023.9, 139: 2025.7},
    r"Firefox/([0-9]+)": {1: 2006.8, 3: 2011.2, 43: 2016.1, 71: 2020.0, 139: 2025.5},
    r"MSIE ([0-9]+)": {1: 1995.9, 5: 2001.7, 6: 2006.8, 7: 2009.2, 8: 2011.2, 10: 2013.8},
    r"^Opera/([0-9]\.[0-9])": {5: 2001.9, 9: 2007.0, 9.6: 2009.7, 9.8: 2013.5},
}


def is_outdated(agents: pl.Series, times: pl.Series) -> NDArray[np.bool_]:
    """Whether each agent names a browser that had been superseded for years at that time."""
    superseded = on_distinct(agents.cast(pl.String).fill_null(""), _years_superseded).to_numpy()
    return 1970 + times.to_numpy() / _YEAR_SECONDS > superseded + OUTDATED_YEARS


def _years_superseded(agents: pl.Series) -> pl.Series:
    years = np.full(len(agents), np.nan)
    for pattern, known in _SUPERSEDED.items():
        versions = agents.str.extract(pattern).cast(pl.Float64).to_numpy()
        years = np.fmax(years, np.interp(versions, list(known), list(known.values()), right=np.inf))
    return pl.Series(years)
