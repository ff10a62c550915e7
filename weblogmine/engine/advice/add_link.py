"""People on one page go on to another by a detour."""

from collections import Counter
from collections.abc import Iterable, Iterator

from weblogmine.engine.advice.item import Item, Kind
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.picking import Pick

LINKS_PER_PAGE = 3
# Shortening a busy route is less sure to help than serving a need that is special to the page.
ROUTE_WEIGHT = 0.15
MAX_ROUTES = 10


def add_links(journeys: Journeys, picks: Iterable[Pick]) -> Iterator[Item]:
    added: Counter[int] = Counter()
    routes = 0
    for pick in sorted(picks, key=lambda pick: -_score(pick)):
        if added[pick.source] < LINKS_PER_PAGE and (pick.specific or routes < MAX_ROUTES):
            added[pick.source] += 1
            routes += not pick.specific
            yield detour_item("add_link", journeys, pick)


def _score(pick: Pick) -> float:
    if pick.specific:
        return pick.clicks_saved * (1 - 1 / max(pick.lift, 2))
    return pick.clicks_saved * ROUTE_WEIGHT * len(pick.spans) / pick.tries


def detour_item(kind: Kind, journeys: Journeys, pick: Pick) -> Item:
    source, target, sessions = journeys.names[pick.source], journeys.names[pick.target], len(pick.spans)
    return Item(
        kind,
        source,
        target,
        sessions,
        pick.clicks_saved,
        score=_score(pick),
        today=pick.route,
        after=[(source, "start"), (target, "new")],
        samples=journeys.samples(pick.spans.firsts, pick.spans.lasts),
        facts={
            "source_sessions": int(journeys.page_sessions[pick.source]),
            "clicks": float(pick.spans.clicks.mean()),
            "direct_clicks": pick.direct_clicks,
            "lift": pick.lift if pick.specific and pick.lift > 1 else None,
        },
    )
