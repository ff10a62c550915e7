"""A second generator, built unlike the product's own, to keep advice from fitting one simulator.

Its visitors have no goal: they click at random, by each link's own appeal, on a random tree with numbered pages and
cross links. Time on a page says nothing. Planted faults are scripted routes, spliced in when their page is reached.
"""

from dataclasses import dataclass
from random import Random
from typing import Literal

import polars as pl

from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.sessions.schema import NO_REFERRER, SESSION_SCHEMA
from weblogmine.engine.sessions.visits import Visits

# What the log shows of Back: nothing, the request again, or a request with the page left as its referrer.
Back = Literal["cached", "again", "as-link"]
FAULTS = 5


@dataclass(frozen=True)
class Surfing:
    pages: int = 250
    sessions: int = 20_000
    back: Back = "cached"
    home_share: float = 0.6
    planted: bool = True
    seed: int = 0


class Surfer:
    def __init__(self, options: Surfing) -> None:
        self.options, self.random = options, Random(options.seed)
        self.names = ["/", *(f"/n{self.random.randrange(999)}-{page}.html" for page in range(1, options.pages))]
        self.keys = stable_hashes(pl.Series(self.names)).to_list()
        self.parent = [0] * 7 + [
            self.random.randrange(1 + page // 10, 2 + page // 4) for page in range(7, options.pages)
        ]
        self.links = [self._links_of(page) for page in range(options.pages)]
        self.wants: dict[int, int] = {}
        self.hides: dict[int, int] = {}
        self.broken: dict[int, str] = {}
        self._rows: list[tuple[int, int]] = []
        self._stack: list[int] = []
        self._misses: list[tuple[str, int, int]] = []
        if options.planted:
            self._plant()

    @property
    def answers(self) -> dict[str, list[tuple[str, ...]]]:
        name = self.names
        return {
            "add_link": [(name[source], name[target]) for source, target in self.wants.items()],
            "misplaced": [(name[source], name[target]) for source, target in self.hides.items()],
            "broken_link": [(name[source], dead) for source, dead in self.broken.items()],
        }

    def visits(self) -> Visits:
        rows = [self._session(index) for index in range(self.options.sessions)]
        return Visits(pl.DataFrame(rows, schema=SESSION_SCHEMA, orient="row"))

    def _links_of(self, page: int) -> dict[int, float]:
        children = [child for child in range(1, len(self.parent)) if self.parent[child] == page]
        links = {self.random.randrange(1, len(self.parent)): 0.5, 0: 0.3, self.parent[page]: 0.5}
        links |= {child: self.random.paretovariate(1.5) for child in children}
        return {target: appeal for target, appeal in links.items() if target != page}

    def _way_down(self, page: int) -> list[int]:
        return [*self._way_down(self.parent[page]), page] if page else []

    def _plant(self) -> None:
        """On pages that enough people reach for a fault to show."""
        views = [0] * len(self.names)
        for _ in range(4000):
            self._session(0)
            for page in {page for page, _ in self._rows}:
                views[page] += 1
        busy = [page for page in range(1, len(views)) if 60 <= views[page] <= 500]
        listings = self.random.sample([page for page in busy if self.parent.count(page) >= 2], FAULTS)
        others = self.random.sample([page for page in busy if page not in listings], 2 * FAULTS)
        self.hides = {page: self._far_from(page, {*listings, *others}) for page in listings}
        self.wants = {
            page: self._far_from(page, {*listings, *others, *self.hides.values()}) for page in others[:FAULTS]
        }
        self.broken = {page: f"/gone/{page}.html" for page in others[FAULTS:]}

    def _far_from(self, source: int, taken: set[int]) -> int:
        section = self._way_down(source)[0]
        pages = [page for page in range(7, len(self.names)) if page not in taken and page not in self.links[source]]
        return self.random.choice([page for page in pages if self._way_down(page)[0] != section])

    def _session(self, index: int) -> tuple[object, ...]:
        self._rows, self._stack, self._misses = [], [], []
        self._click(0 if self.random.random() < self.options.home_share else self.random.randrange(len(self.names)))
        stamina = self.random.choice([0.4, 0.7, 0.9])
        while len(self._rows) < 80 and (self._meet_fault() or self.random.random() < stamina):
            if len(self._stack) > 1 and self.random.random() < 0.25:
                self._back()
            links = self.links[self._stack[-1]]
            self._click(self.random.choices(list(links), list(links.values()))[0])
        pages, referrers = zip(*self._rows, strict=True)
        offsets = [20 * step + self.random.randrange(15) for step in range(len(pages))]
        misses = [(dead, offsets[step] + 2, self.keys[source], 404) for dead, step, source in self._misses]
        steps = ([self.names[page] for page in pages], offsets, list(referrers))
        columns = [[miss[column] for miss in misses] for column in range(4)]
        return (1_740_000_000 + 90 * index, index, "", None, len(pages), *steps, *columns)

    def _meet_fault(self) -> bool:
        here, chance = self._stack[-1], self.random.random()
        if here in self.broken and chance < 0.15:
            self._misses.append((self.broken[here], len(self._rows) - 1, here))
        elif here in self.wants and chance < 0.2:
            self._follow([0, *self._way_down(self.wants[here])])
        elif here in self.hides and chance < 0.25 and len(self._stack) > 1:
            if self.random.random() < 0.4:
                self._click(self.random.choice(list(self.links[here])))
            self._back()
            while len(self._stack) > 1 and self._stack[-1]:
                self._back()
            self._follow([0, *self._way_down(self.hides[here])])
        return False

    def _follow(self, route: list[int]) -> None:
        for page in route:
            if page != self._stack[-1]:
                self._click(page)

    def _click(self, page: int) -> None:
        self._rows.append((page, self.keys[self._stack[-1]] if self._stack else NO_REFERRER))
        self._stack.append(page)

    def _back(self) -> None:
        left = self._stack.pop()
        if self.options.back == "as-link":
            self._rows.append((self._stack[-1], self.keys[left]))
        elif self.options.back == "again":
            self._rows.append((self._stack[-1], self.keys[self._stack[-2]] if len(self._stack) > 1 else NO_REFERRER))
