"""The site as its visitors' clicks show it. A link that nobody clicked is not in here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Floats, Ints, Tally, ranges
from weblogmine.engine.advice.journeys import Journeys

# A link is a usual way to a page if it brings at least this much of what the page's best link brings.
_USUAL_SHARE = 0.25
_MAX_DEPTH = 30
_BUSY_PAGES = 50


@dataclass(frozen=True, eq=False)
class Structure:
    journeys: Journeys
    _tally: Tally
    # The links seen, sorted by source and target.
    sources: Ints
    targets: Ints
    clicks: Ints

    @classmethod
    def of(cls, journeys: Journeys) -> "Structure":
        sources: Ints = journeys.visits.referrers
        targets: Ints = journeys.visits.pages
        if not journeys.has_referrers:
            # Consecutive views stand in, unless the second may be Back.
            sources, targets = (
                np.where(journeys.landed | journeys.returned, -1, np.roll(journeys.pages, 1)),
                journeys.pages,
            )
        clicked = (sources >= 0) & (sources != targets)
        tally = Tally(sources[clicked], targets[clicked], len(journeys.names))
        return cls(journeys, tally, *tally.pairs())

    @property
    def size(self) -> int:
        return len(self.journeys.names)

    @cached_property
    def home(self) -> int:
        """The page "/", or failing that the commonest first page."""
        root = self.journeys.visits.page_id("/")
        return int(np.bincount(self.journeys.pages[self.journeys.landed]).argmax()) if root is None else root

    def clicks_between(self, sources: Ints, targets: Ints) -> Ints:
        return self._tally.of(sources, targets)

    def links_from(self, page: int) -> Ints:
        return self.targets[slice(*np.searchsorted(self.sources, [page, page + 1]))]

    @cached_property
    def in_menu(self) -> Flags:
        """Pages that so many of the busiest pages lead to, that every page probably links to them."""
        departures = np.bincount(self.sources, self.clicks, self.size)
        busy = np.zeros(self.size, bool)
        busy[np.argsort(-departures, kind="stable")[:_BUSY_PAGES]] = True
        busy &= departures >= 10
        linking = np.bincount(self.targets[busy[self.sources]], minlength=self.size)
        return (linking >= max(8, busy.sum() / 2)) & self.journeys.has_referrers

    @cached_property
    def parents(self) -> Ints:
        """Today's tree: the page before each on its shortest usual route from the home page, or from another entry."""
        return self._tree[0]

    @cached_property
    def depths(self) -> Ints:
        return self._tree[1]

    def route_to(self, page: int) -> list[int]:
        route = [page]
        while self.parents[route[-1]] >= 0:
            route.append(int(self.parents[route[-1]]))
        return route[::-1]

    def step_towards(self, uppers: Ints, pages: Ints) -> Ints:
        """For each of `uppers`, the next page on the route to the page beside it; -1 if it is not on that route."""
        found = np.full(len(pages), -1)
        while (pages >= 0).any():
            above = np.where(pages >= 0, self.parents[pages], -1)
            found, pages = np.where(above == uppers, pages, found), above
        return found

    def is_above(self, uppers: Ints, pages: Ints) -> Flags:
        return self.step_towards(uppers, pages) >= 0

    @cached_property
    def descents(self) -> Ints:
        """The steps that go straight on to a new, deeper page."""
        journeys, depths = self.journeys, self.depths[self.journeys.pages]
        return np.flatnonzero(journeys.goes_on[:-1] & (depths[1:] > depths[:-1]) & ~journeys.returned[1:])

    @cached_property
    def leads_down(self) -> Floats:
        """For each page, the share of its visits that are descents."""
        visits = np.bincount(self.journeys.pages, minlength=self.size)
        return np.bincount(self.journeys.pages[self.descents], minlength=self.size) / np.maximum(visits, 1)

    def is_listing(self, page: int) -> bool:
        """Whether other pages lie under it, by their links or their addresses."""
        names = self.journeys.visits.names
        below = np.count_nonzero(self.depths[self.links_from(page)] > self.depths[page])
        return bool(
            below >= 2 or names.str.starts_with(names[page].rstrip("/") + "/").sum() > names[page].endswith("/")
        )

    @cached_property
    def main_template(self) -> str | None:
        """The address pattern, with # for each number, that most of the site's pages share."""
        templates = self.journeys.visits.names.str.replace_all(r"[0-9]+", "#").value_counts(sort=True)
        template, count = templates.row(0)
        return template if 2 * count > self.size else None

    @cached_property
    def _tree(self) -> tuple[Ints, Ints]:
        parents, depths = np.full(self.size, -1), np.full(self.size, -1)
        self._descend(np.array([self.home]), 0, parents, depths)
        landings = np.bincount(self.journeys.pages[self.journeys.landed], minlength=self.size)
        self._descend(np.flatnonzero((depths < 0) & (2 * landings >= self.journeys.page_sessions)), 1, parents, depths)
        return parents, np.where(depths < 0, depths.max() + 1, depths)

    @cached_property
    def _usual_links(self) -> Ints:
        best = np.zeros(self.size, self.clicks.dtype)
        np.maximum.at(best, self.targets, self.clicks)
        return np.flatnonzero(self.clicks >= _USUAL_SHARE * best[self.targets])

    def _descend(self, level: Ints, depth: int, parents: Ints, depths: Ints) -> None:
        bounds = np.searchsorted(self.sources[self._usual_links], np.arange(self.size + 1))
        depths[level] = depth
        while len(level) and depth < _MAX_DEPTH:
            links = self._usual_links[ranges(bounds[level], bounds[level + 1] - bounds[level])]
            links = links[depths[self.targets[links]] < 0]
            links = links[np.argsort(-self.clicks[links], kind="stable")]
            level, best = np.unique(self.targets[links], return_index=True)
            depth += 1
            parents[level], depths[level] = self.sources[links[best]], depth
