"""A page that many people want is many clicks from the home page."""

from collections.abc import Iterator

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Ints
from weblogmine.engine.advice.item import Item, Stop
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.sequences import is_meant_to_be_walked
from weblogmine.engine.advice.spans import Spans
from weblogmine.engine.advice.structure import Structure

MIN_DEPTH = 3
_MIN_SESSIONS = 10
_MAX_ITEMS = 5
_MAX_CLICKS = 20
# Of the sessions that go on from the home page.
_MIN_SHARE = 0.02
_ALWAYS_SHARE = 0.15
# Times the long walks to the usual page, deep or not: a site's only deep page must not be its own yardstick.
_STANDS_OUT = 5
_WEIGHT = 0.3


def buried_pages(structure: Structure, served: Flags) -> Iterator[Item]:
    """`served` marks the steps that other advice already leads to."""
    journeys = structure.journeys
    spans = from_home(journeys, structure.home)
    walkers = int(np.count_nonzero(np.diff(spans.firsts, prepend=-1)))
    spans = spans[(spans.clicks >= MIN_DEPTH) & ~served[spans.lasts]]
    demand = np.bincount(journeys.pages[spans.lasts], minlength=structure.size)
    items = []
    for page in _wanted_deep_pages(structure, demand, walkers):
        own = spans[journeys.pages[spans.lasts] == page]
        route = [journeys.names[step] for step in structure.route_to(page)]
        in_reach = route[0] == journeys.names[structure.home] and not is_meant_to_be_walked(route, structure)
        if in_reach and journeys.has_enough_visitors(own.lasts):
            items.append(_item(journeys, route, own, walkers))
    yield from items[:_MAX_ITEMS]


def from_home(journeys: Journeys, home: int) -> Spans:
    """To each new page from the latest view of the home page before it in the session."""
    marks = np.where((journeys.pages == home) | journeys.landed, np.arange(len(journeys)), 0)
    spans = Spans(np.maximum.accumulate(marks), np.arange(len(journeys)))
    return spans[
        (journeys.pages[spans.firsts] == home) & (spans.clicks > 0) & (spans.clicks <= _MAX_CLICKS) & ~journeys.returned
    ]


def _wanted_deep_pages(structure: Structure, demand: Ints, walkers: int) -> list[int]:
    shallow = structure.depths < MIN_DEPTH
    ends = (structure.leads_down < 0.5) & (shallow | (demand > 0)) & ~structure.in_menu
    deep = ends & ~shallow
    if not deep.any():
        return []
    usual = float(np.median(demand[ends]))
    enough = max(_MIN_SESSIONS, _MIN_SHARE * walkers, min(_STANDS_OUT * usual, _ALWAYS_SHARE * walkers))
    pages = np.flatnonzero(deep & (demand >= enough))
    return pages[np.argsort(-demand[pages] * (structure.depths[pages] - 1), kind="stable")][: 4 * _MAX_ITEMS].tolist()


def _item(journeys: Journeys, route: list[str], spans: Spans, walkers: int) -> Item:
    depth = len(route) - 1
    saved = int((np.minimum(spans.clicks, depth) - 1).sum())
    today: list[Stop] = [(name, "click" if place else "start") for place, name in enumerate(route)]
    return Item(
        "buried",
        route[0],
        route[-1],
        len(spans),
        saved,
        # Three clicks is the usual depth of many a site.
        score=saved * (_WEIGHT if depth > MIN_DEPTH else _WEIGHT / 3),
        today=today,
        after=[today[0], (route[-1], "new")],
        samples=journeys.samples(spans.firsts, spans.lasts),
        facts={"depth": depth, "source_sessions": walkers},
    )
