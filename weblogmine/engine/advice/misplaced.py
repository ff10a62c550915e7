"""People look for a page under another, back out, and find it elsewhere (Srikant and Yang, 2001).

The route is that of a missing link. What differs is that the first page was a wrong guess, not a page they wanted.
"""

import numpy as np

from weblogmine.engine.advice.chance import MIN_LIFT
from weblogmine.engine.advice.picking import Pick
from weblogmine.engine.advice.reading import is_read, median_dwell
from weblogmine.engine.advice.spans import backs_out
from weblogmine.engine.advice.structure import Structure


def is_misplaced(structure: Structure, pick: Pick) -> bool:
    journeys, spans = structure.journeys, pick.spans
    looks = journeys.by_page.first_seen[spans.firsts]
    is_the_norm = len(spans) >= max(0.6 * pick.tries, 0.4 * journeys.page_sessions[pick.target])
    if not pick.specific and not is_the_norm:
        return False
    # Someone who arrives on a page from outside made no guess in choosing it.
    if journeys.landed[looks].mean() > 0.2 or is_read(structure, looks, spans):
        return False
    # Those who first opened something under it may simply have moved on to their next wish.
    opened = structure.depths[journeys.pages[spans.firsts + 1]] > structure.depths[pick.source]
    if opened.mean() > 0.7 and (pick.lift < 2 * MIN_LIFT or is_read(structure, spans.firsts[opened] + 1, spans)):
        return False
    backed_out = _backed_out_share(structure, pick)
    glanced = 2 * median_dwell(journeys.dwell[looks]) < median_dwell(journeys.dwell[spans.lasts])
    if glanced or structure.is_listing(pick.source):
        return backed_out >= 0.5
    # Any other page is taken for a wrong guess only if hardly anyone is content to stop there.
    stops = 1 - pick.tries / journeys.page_sessions[pick.source]
    return bool(backed_out >= 0.85 and journeys.shows_back and spans.clicks.mean() >= 2.5 and stops < 0.15)


def _backed_out_share(structure: Structure, pick: Pick) -> float:
    journeys, spans = structure.journeys, pick.spans
    out = backs_out(journeys, spans, journeys.pressed_back)
    if not journeys.has_referrers:
        # Back to a cached page leaves no trace but a jump to a page that is no deeper.
        owners, steps = spans.between()
        depths = structure.depths[journeys.pages[steps]]
        went_home = np.bincount(owners[depths == 0], minlength=len(spans)) > 0
        jumped = np.bincount(owners[depths <= structure.depths[pick.source]], minlength=len(spans)) > 0
        out |= jumped & ~went_home
    return float(out.mean())
