"""A Speculation Rules file: the pages worth fetching as soon as a link to them is on show."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Floats, Ints
from weblogmine.engine.advice.public import public_pages
from weblogmine.engine.advice.structure import Structure

# Chromium keeps this many eager prefetches, each for this long.
MAX_PAGES = 50
KEPT_SECONDS = 300
MIN_HIT_RATE = 0.25
_MIN_FETCHES = 20
_PAGES_TRIED = 100
_STEPS_FOR_EACH = 20_000
_BUILD_SHARE = 0.7
_DAY = 86400


@dataclass(frozen=True)
class Prefetch:
    pages: list[str]
    # Measured on the sessions from `test_start` on, which the list was not built from. None if there is only one day.
    test_start: int | None = None
    fetches: int = 0
    hits: int = 0
    clicks: int = 0  # moves to a new page in those sessions, prefetched or not

    @property
    def hit_rate(self) -> float:
        return self.hits / self.fetches

    @property
    def wasted(self) -> int:
        return self.fetches - self.hits

    @property
    def coverage(self) -> float:
        return self.hits / max(self.clicks, self.hits, 1)


def plan_prefetch(structure: Structure, zone_offset: int = 0) -> Prefetch:
    """`zone_offset` is the site's seconds east of UTC, so that the two periods meet at its midnight."""
    journeys = structure.journeys
    starts = journeys.visits.starts
    days = np.unique((starts + zone_offset) // _DAY)
    test_start = int(days[int(len(days) * _BUILD_SHARE)] * _DAY - zone_offset) if len(days) > 1 else None
    later = starts >= test_start if test_start is not None else np.zeros(len(starts), bool)
    moves = ~journeys.landed & ~journeys.returned
    demand = np.bincount(journeys.pages[moves & ~later[journeys.sessions]], minlength=structure.size)
    plain = ~journeys.visits.names.str.contains(r"[?*]").to_numpy()
    demand *= public_pages(journeys.visits) & plain
    chosen: list[tuple[float, int, float, float]] = []
    tried = np.argsort(-demand, kind="stable")[: min(_PAGES_TRIED, np.count_nonzero(demand))]
    for page in tried[_best_hit_rate(structure, later)[tried] >= MIN_HIT_RATE].tolist():
        sessions, hit, weight = _fetches(structure, page)
        early = hit[~later[sessions]]
        if len(early) >= _MIN_FETCHES and early.mean() >= MIN_HIT_RATE:
            tested = hit[later[sessions]]
            chosen.append((-early.sum() * weight, page, len(tested) * weight, tested.sum() * weight))
    chosen = sorted(chosen)[:MAX_PAGES]
    return Prefetch(
        [journeys.names[page] for _, page, _, _ in chosen],
        test_start,
        fetches=round(sum(fetches for _, _, fetches, _ in chosen)),
        hits=round(sum(hits for _, _, _, hits in chosen)),
        clicks=int(np.count_nonzero(moves & later[journeys.sessions])),
    )


def _best_hit_rate(structure: Structure, later: Flags) -> Floats:
    """By page, on the earlier sessions: if every session on it had come from the busiest page that links to it."""
    journeys = structure.journeys
    seen = np.bincount(journeys.pages, ~journeys.by_page.returned & ~later[journeys.sessions], structure.size)
    busiest = np.ones(structure.size)
    np.maximum.at(busiest, structure.targets, seen[structure.sources])
    return seen / busiest


def _fetches(structure: Structure, page: int) -> tuple[Ints, Flags, float]:
    """The sessions whose browser would fetch the page, whether they then opened it, and how many each stands for."""
    journeys = structure.journeys
    shown: Ints
    if structure.in_menu[page] or page == structure.home:
        shown = np.flatnonzero(journeys.landed & (journeys.pages != page))
    else:
        shown = journeys.steps_on_any(structure.sources[structure.targets == page])
    every = 1 + len(shown) // _STEPS_FOR_EACH
    shown = np.sort(shown[journeys.sessions[shown] % every == 0] if every > 1 else shown)
    shown = shown[np.diff(journeys.sessions[shown], prepend=-1) > 0]
    sessions = journeys.sessions[shown]
    arrivals = journeys.first_steps_on(page)
    opened = arrivals[np.minimum(np.searchsorted(journeys.sessions[arrivals], sessions), len(arrivals) - 1)]
    same = journeys.sessions[opened] == sessions
    hit = same & (journeys.times[opened] - journeys.times[shown] <= KEPT_SECONDS)
    # Once it has been opened, the browser has it anyway.
    needed = ~same | (opened > shown)
    return sessions[needed], hit[needed], every


def speculation_rules(pages: list[str]) -> dict[str, Any]:
    """An empty `search` keeps out the same path with a query, which might act."""
    patterns = [{"pathname": pattern, "search": ""} for page in pages for pattern in _patterns(page)]
    where = {
        "and": [{"href_matches": patterns, "relative_to": "document"}, {"not": {"selector_matches": "[rel~=nofollow]"}}]
    }
    return {"prefetch": [{"source": "document", "where": where, "eagerness": "immediate"}]}


def _patterns(page: str) -> list[str]:
    """Page names have lost any trailing slash or index file."""
    path = re.sub(r"([:*?+(){}\\])", r"\\\1", page.rstrip("/"))
    return [f"{path}{{/}}?" if path else "/", f"{path}/index.:extension(html|htm|php)"]
