"""Whether people read a page or only pass through it, by how long they stay."""

import numpy as np

from weblogmine.engine.advice.arrays import Floats, Ints
from weblogmine.engine.advice.spans import Spans
from weblogmine.engine.advice.structure import Structure

_TIMES_LONGER = 2.5
_GLANCE_SECONDS = 5


def is_read(structure: Structure, steps: Ints, spans: Spans) -> bool:
    """Whether people stay far longer at these steps than on the pages that the spans only pass through."""
    dwell = structure.journeys.dwell
    passing = median_dwell(dwell[spans.between()[1]])
    if np.isnan(passing):
        # They only pass pages seen before, which are not timed. Other people's ways down the site stand in.
        passing = median_dwell(dwell[structure.descents])
    return median_dwell(dwell[steps]) >= _TIMES_LONGER * max(_GLANCE_SECONDS, passing)


def median_dwell(dwell: Floats) -> float:
    """NaN if none is known, which fails every comparison."""
    known = dwell[~np.isnan(dwell)]
    return float(np.median(known)) if len(known) else float("nan")
