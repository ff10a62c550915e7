"""People on one page go on to another by a detour."""

from collections import Counter
from collections.abc import Iterable, Iterator

from weblogmine.engine.advice.item import Item, Kind
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.picking import Pick

LINKS_PER_PAGE = 3
# Shortening a busy route is less sure to help than serving a need that is special to the page.
ROUTE_WEIGHT = 0.15


def add_links(journeys: Journeys, picks: Iterable[Pick]) -> Iterator[Item]:
    added: Counter[str] = Counter()
    for item in sorted((detour_item("add_link", journeys, pick) for pick in picks), key=lambda item: -item.score):
        added[item.source] += 1
        if added[item.source] <= LINKS_PER_PAGE:
            yield item


def detour_item(kind: Kind, journeys: Journeys, pick: Pick) -> Item:
    source, target, sessions = journeys.names[pick.source], journeys.names[pick.target], len(pick.spans)
    weight = max(1 - pick.expected / sessions, 0.5) if pick.specific else ROUTE_WEIGHT * sessions / pick.tries
    return Item(
        kind,
        source,
        target,
        sessions,
        pick.clicks_saved,
        score=pick.clicks_saved * weight,
        today=pick.route,
        after=[(source, "start"), (target, "new")],
        samples=journeys.samples(pick.spans.firsts, pick.spans.lasts),
        facts={
            "source_sessions": int(journeys.page_sessions[pick.source]),
            "clicks": float(pick.spans.clicks.mean()),
            "lift": sessions / pick.expected if pick.specific else None,
        },
    )
