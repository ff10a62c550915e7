"""Pages that are used together, though no page ties them together (PageGather: Perkowitz and Etzioni, 1998)."""

from collections.abc import Iterator

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Floats, Ints, count_in, spread
from weblogmine.engine.advice.item import NEW_PAGE, Item, Stop
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.public import is_private
from weblogmine.engine.advice.spans import WINDOW, Spans
from weblogmine.engine.advice.structure import Structure

MIN_PAGES, MAX_PAGES = 3, 12
MAX_HUBS = 5
_PAGES_COMPARED = 500
_MIN_TOGETHER = 8
# Each of two pages has at least this share of the other's sessions.
_MIN_SIMILARITY = 0.15
_MIN_LIFT = 3
# A longer session says nothing of what belongs together.
_LONGEST_SESSION = 15


def hubs(structure: Structure) -> Iterator[Item]:
    journeys = structure.journeys
    pages = _destinations(structure)
    similarity = _similarity(structure, pages)
    for _ in range(4 * MAX_HUBS):
        if not similarity.any():
            return
        members = _grow_clique(similarity)
        group = np.sort(pages[members])
        similarity[np.ix_(members, members)] = 0
        if len(group) >= MIN_PAGES and not _tied_together(structure, group):
            similarity[members, :] = similarity[:, members] = 0
            spans = between_members(journeys, group)
            if journeys.has_enough_visitors(spans.firsts):
                yield _item(structure, group, spans)


def between_members(journeys: Journeys, group: Ints) -> Spans:
    """From each of the pages to the next of them in the session."""
    steps = np.sort(np.concatenate([np.empty(0, int), *map(journeys.first_steps_on, group)]))
    spans = Spans(steps[:-1], steps[1:])
    return spans[(journeys.sessions[spans.firsts] == journeys.sessions[spans.lasts]) & (spans.clicks <= 2 * WINDOW)]


def _destinations(structure: Structure) -> Ints:
    """The most visited pages that people go to, rather than through."""
    sessions = structure.journeys.page_sessions
    usable = (sessions >= _MIN_TOGETHER) & (structure.leads_down < 0.5) & ~structure.in_menu
    usable[structure.home] = False
    pages = np.flatnonzero(usable)
    pages = pages[np.argsort(-sessions[pages], kind="stable")[:_PAGES_COMPARED]]
    return pages[~is_private(structure.journeys.visits.names.gather(pages))]


def _similarity(structure: Structure, pages: Ints) -> Floats:
    """The lesser of P(a | b) and P(b | a), or 0 if the two are linked or meet no more than by chance."""
    together, sessions, expected = _co_visits(structure.journeys, pages)
    similarity = together / np.maximum(np.maximum.outer(sessions, sessions), 1)
    strong = (similarity >= _MIN_SIMILARITY) & (together >= np.maximum(_MIN_TOGETHER, _MIN_LIFT * expected))
    rows, columns = np.nonzero(strong)
    strong[rows, columns] = ~_connected(structure, pages[rows], pages[columns], together[rows, columns])
    return np.where(strong & strong.T, similarity, 0)


def _co_visits(journeys: Journeys, pages: Ints) -> tuple[Ints, Ints, Floats]:
    """Sessions with both of two pages and with each, and how many would have both if lengths alone decided."""
    places = np.full(len(journeys.names), -1)
    places[pages] = np.arange(len(pages))
    steps = np.flatnonzero((places[journeys.pages] >= 0) & ~journeys.returned)
    lengths = np.bincount(journeys.sessions[steps], minlength=len(journeys.visits))
    steps = steps[lengths[journeys.sessions[steps]] <= _LONGEST_SESSION]
    members, sessions = places[journeys.pages[steps]], journeys.sessions[steps]
    starts = np.searchsorted(sessions, sessions)
    later, earlier = spread(starts, np.arange(len(steps)) - starts)
    half = np.bincount(members[later] * len(pages) + members[earlier], minlength=len(pages) ** 2)
    together = half.reshape(len(pages), len(pages)) + half.reshape(len(pages), len(pages)).T
    counts = np.bincount(members, minlength=len(pages))
    # A pair's own meetings are left out of its chance, or a site used only for these pages would show nothing.
    company = together.sum(axis=1)
    expected = (company[:, None] - together) * (company[None, :] - together) / max(company.sum(), 1)
    return together, counts, np.where(company.sum() >= 100 * _MIN_TOGETHER, expected, 0)


def _connected(structure: Structure, sources: Ints, targets: Ints, together: Ints) -> Flags:
    linked = structure.clicks_between(sources, targets) > (0.03 if structure.journeys.has_referrers else 0.5) * together
    return linked | structure.is_above(sources, targets)


def _grow_clique(similarity: Floats) -> list[int]:
    members = [int(page) for page in np.unravel_index(similarity.argmax(), similarity.shape)]
    while len(members) < MAX_PAGES and (fit := similarity[members].min(axis=0)).any():
        members.append(int(fit.argmax()))
    return members


def _tied_together(structure: Structure, group: Ints) -> bool:
    """Whether they are one small section already, or one page links to most of them."""
    routes = [structure.route_to(page) for page in group]
    if len({tuple(route[: max(2, max(map(len, routes)) - 2)]) for route in routes}) == 1:
        return True
    linking = structure.sources[np.isin(structure.targets, group) & (structure.clicks >= 2)]
    return bool(len(linking)) and bool(count_in(linking, linking).max() > 2 * len(group) / 3)


def _item(structure: Structure, group: Ints, spans: Spans) -> Item:
    journeys = structure.journeys
    names = [journeys.names[page] for page in group]
    busiest = [names[place] for place in np.argsort(-journeys.page_sessions[group], kind="stable")]
    # By way of the new page, the next one is two clicks away.
    saved = int(np.maximum(spans.clicks - 2, 0).sum())
    sessions = len(np.unique(journeys.sessions[spans.firsts]))
    today = journeys.usual_route(spans.firsts, spans.lasts)
    after: list[Stop] = [today[0], (NEW_PAGE, "new"), (today[-1][0], "new")]
    routes = [[journeys.names[step] for step in structure.route_to(page)] for page in group]
    return Item(
        "hub",
        busiest[0],
        busiest[1],
        sessions,
        saved,
        score=max(saved, sessions) / 2,
        today=today,
        after=after,
        samples=journeys.samples(spans.firsts, spans.lasts),
        facts={"pages": names, "routes": routes},
    )
