"""How often the trouble that an item describes occurs, to compare before and after a change."""

import numpy as np
import polars as pl

from weblogmine.engine.advice.arrays import Flags, Ints
from weblogmine.engine.advice.buried import MIN_DEPTH, from_home
from weblogmine.engine.advice.change import Share
from weblogmine.engine.advice.hub import between_members
from weblogmine.engine.advice.item import Item
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.misses import NOT_FOUND, REDIRECTS, link_misses
from weblogmine.engine.advice.spans import WINDOW


def trouble(journeys: Journeys, item: Item) -> Share:
    """Sessions that met it, among those that could have. Each session counts once."""
    if item.kind == "hub":
        sessions, met = _long_hops(journeys, item.facts["pages"])
    elif (source := journeys.visits.page_id(item.source)) is None:
        return Share(0, 0)
    elif item.kind == "buried":
        sessions, met = _long_descents(journeys, source, item.target)
    elif item.kind in ("broken_link", "redirected_link"):
        sessions, met = _misses(journeys, source, item)
    else:
        sessions, met = _detours(journeys, source, item.target)
    return Share(len(np.unique(sessions[met])), len(np.unique(sessions)))


def _detours(journeys: Journeys, source: int, target: str) -> tuple[Ints, Flags]:
    steps, page = journeys.steps_on(source), journeys.visits.page_id(target)
    if page is None:
        return journeys.sessions[steps], np.zeros(len(steps), bool)
    arrivals = np.append(journeys.first_steps_on(page), -1)
    ends = arrivals[np.searchsorted(arrivals[:-1], steps)]
    reached = (journeys.sessions[ends] == journeys.sessions[steps]) & (ends < journeys.by_page.next_seen[steps])
    return journeys.sessions[steps], reached & (ends > steps + 1) & (ends <= steps + WINDOW)


def _misses(journeys: Journeys, source: int, item: Item) -> tuple[Ints, Flags]:
    misses = link_misses(journeys, NOT_FOUND if item.kind == "broken_link" else REDIRECTS)
    own = misses.filter((pl.col("page") == item.target) & (pl.col("source") == source))
    sessions = journeys.sessions[journeys.first_steps_on(source)]
    return sessions, np.isin(sessions, own["session"].to_numpy())


def _long_descents(journeys: Journeys, home: int, target: str) -> tuple[Ints, Flags]:
    spans = from_home(journeys, home)
    spans = spans[journeys.pages[spans.lasts] == journeys.visits.page_id(target)]
    return journeys.sessions[spans.lasts], spans.clicks >= MIN_DEPTH


def _long_hops(journeys: Journeys, names: list[str]) -> tuple[Ints, Flags]:
    spans = between_members(journeys, np.flatnonzero(journeys.visits.names.is_in(names).to_numpy()))
    return journeys.sessions[spans.lasts], spans.clicks > 2
