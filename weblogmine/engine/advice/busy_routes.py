"""Routes worth shortening for their traffic alone, though nothing about them is special to their first page."""

import numpy as np

from weblogmine.engine.advice.arrays import Flags
from weblogmine.engine.advice.chance import Chance
from weblogmine.engine.advice.detours import BUSY_SHARE, Detours

# A route that this many of its takers follow to the end needs no comparison to be worth shortening.
_THROUGH_SHARE = 0.45
_BUSY_SESSIONS = 12
_TRODDEN_THROUGH_SHARE = 0.3
_TRODDEN_SHARE = 0.05
_TRODDEN_SESSIONS = 8
_SITE_SHARE, _MAIN_SHARE = 0.005, 0.02  # of the sessions that move between pages
# Direct clicks for each detour. A route that is merely busy must leave little doubt that there is no link.
_STRAY_CLICKS = 0.1
NEARLY_ALL = 0.75


def can_be_shortened(detours: Detours) -> Flags:
    depths, leads_down = detours.structure.depths, detours.structure.leads_down[detours.targets]
    # On the way down a site, every listing is passed through. So is the top of it, on the way across.
    climbs = depths[detours.targets] < depths[detours.sources]
    is_waypoint = (detours.downhill & (leads_down >= 0.5)) | (climbs & (leads_down >= NEARLY_ALL))
    return (detours.direct_clicks <= _STRAY_CLICKS * detours.counts) & ~is_waypoint


def is_the_habit(chance: Chance) -> Flags:
    """Many of the source's visitors take the route, and about half of them follow it to the end."""
    detours, sessions = chance.detours, len(chance.detours.journeys.visits)
    # In a very small log, a handful is a large share.
    enough = np.minimum(_BUSY_SESSIONS, sessions / np.where(_from_root(detours), 4, 20))
    busy = (chance.through_share >= _THROUGH_SHARE) & (detours.counts >= np.maximum(BUSY_SHARE * detours.tries, enough))
    # Among the many pairs of a large log, some clear half the bar by luck.
    return busy & (chance.beyond_popularity >= chance.bar * np.where(_matters_to_site(detours), 0.5, 1))


def is_well_trodden(chance: Chance) -> Flags:
    """Fewer do, but the route is one of the site's main ones, and the target's popularity is far from explaining it."""
    detours = chance.detours
    enough = np.where(_from_root(detours), _BUSY_SESSIONS, _TRODDEN_SESSIONS)
    common = (detours.counts >= np.maximum(_TRODDEN_SHARE * detours.tries, enough)) & _matters_to_site(detours)
    # Few pairs can hold so much of a site's traffic, so luck has fewer tries.
    bar = chance.bar * np.where(detours.counts >= _MAIN_SHARE * detours.journeys.moving_sessions, 0.5, 1)
    return common & (chance.through_share >= _TRODDEN_THROUGH_SHARE) & (chance.beyond_popularity >= bar)


def _from_root(detours: Detours) -> Flags:
    return detours.sources == detours.journeys.visits.page_id("/")


def _matters_to_site(detours: Detours) -> Flags:
    return detours.counts >= _SITE_SHARE * detours.journeys.moving_sessions
