"""All kinds of advice as one ranked list."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from weblogmine.engine.advice.add_link import add_links, detour_item
from weblogmine.engine.advice.broken_link import broken_links
from weblogmine.engine.advice.buried import MIN_DEPTH, buried_pages
from weblogmine.engine.advice.detours import Detours
from weblogmine.engine.advice.hub import MAX_HUBS, hubs
from weblogmine.engine.advice.item import Item
from weblogmine.engine.advice.journeys import trace
from weblogmine.engine.advice.misplaced import is_misplaced
from weblogmine.engine.advice.picking import Pick, pick_detours
from weblogmine.engine.advice.redirected_link import redirected_links
from weblogmine.engine.advice.spans import WINDOW
from weblogmine.engine.advice.structure import Structure
from weblogmine.engine.sessions.visits import Visits

MAX_SESSIONS = 200_000
# Each step is paired with those that follow within the window, so long sessions cost more.
MAX_STEP_PAIRS = 5_000_000
ITEMS_PER_KIND = 50
# Lesser routes fill the list up to this many items on structure.
_SHORT_LIST = 5


@dataclass(frozen=True)
class Findings:
    items: list[Item]  # the best first
    structure: Structure | None  # None if the sessions have no order
    moving_sessions: int = 0


def most_recent(visits: Visits) -> Visits:
    """As many of the latest sessions as the limits allow, which bounds the cost of a run on a large site."""
    lengths = np.diff(visits.bounds)[::-1][:MAX_SESSIONS]
    count = max(1, int(np.searchsorted(np.cumsum(lengths * np.minimum(lengths / 2, WINDOW)), MAX_STEP_PAIRS, "right")))
    return visits if count >= len(visits) else Visits(visits.frame.tail(count))


def advise(visits: Visits) -> Findings:
    if not visits.timed or not len(visits.pages):
        return Findings([], None)
    structure = Structure.of(trace(visits))
    journeys = structure.journeys
    broken = list(broken_links(journeys))
    # Mending a broken link also ends the detour that it causes.
    mended = {(item.source, item.facts["intended"]) for item in broken}
    structural = [item for item in _structural_items(structure) if (item.source, item.target) not in mended]
    items = [*structural, *broken, *redirected_links(journeys)]
    return Findings(_ranked(items), structure, journeys.moving_sessions)


def _structural_items(structure: Structure) -> list[Item]:
    """One item for each pattern, of the kind that tells it best."""
    journeys = structure.journeys
    picks, lesser = pick_detours(Detours.of(structure))
    served = np.zeros(len(journeys), bool)
    for pick in picks:
        served[pick.spans.lasts] |= pick.specific
    groups, buried = list(islice(hubs(structure), MAX_HUBS)), list(buried_pages(structure, served))
    deep = [item for item in buried if item.facts["depth"] > MIN_DEPTH and item.source == "/"]
    picks = [pick for pick in picks if not _within_hub(pick, groups) and not _corridor_to(pick, deep)]
    shortened = {journeys.names[pick.target] for pick in picks if not pick.specific}
    buried = [item for item in buried if item in deep or item.target not in shortened]
    wrong_guess = [is_misplaced(structure, pick) for pick in picks]
    covered = {item.target for item in buried}
    lesser = (pick for pick in lesser if journeys.names[pick.target] not in covered)
    lesser = (pick for pick in lesser if not _within_hub(pick, groups) and not _corridor_to(pick, deep))
    links = [pick for pick, wrong in zip(picks, wrong_guess, strict=True) if not wrong]
    links += islice(lesser, max(0, _SHORT_LIST - len(picks) - len(groups) - len(buried)))
    return [
        *groups,
        *buried,
        *(detour_item("misplaced", journeys, pick) for pick, wrong in zip(picks, wrong_guess, strict=True) if wrong),
        *add_links(journeys, links),
    ]


def _within_hub(pick: Pick, groups: list[Item]) -> bool:
    """Between two of a hub's pages, or pages on the way to them."""
    ways = [{name for route in group.facts["routes"] for name in route} for group in groups]
    return any({pick.route[0][0], pick.route[-1][0]} <= way for way in ways)


def _corridor_to(pick: Pick, buried: list[Item]) -> bool:
    """Part of the way to a buried page, from a page that is used for little else."""
    source, target = pick.route[0][0], pick.route[-1][0]
    if pick.specific or (source != "/" and len(pick.spans) < 0.7 * pick.tries):
        return False
    return any({source, target} <= {name for name, _ in item.today} for item in buried)


def _ranked(items: list[Item]) -> list[Item]:
    ranked, counts = [], Counter[str]()
    for item in sorted(items, key=lambda item: (-item.score, item.kind, item.source, item.target)):
        counts[item.kind] += 1
        if counts[item.kind] <= ITEMS_PER_KIND:
            ranked.append(item)
    return ranked
