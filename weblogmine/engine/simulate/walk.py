"""Visitors who want pages, and click their way to them."""

from dataclasses import dataclass
from itertools import accumulate
from random import Random

from weblogmine.engine.simulate.faults import Faults
from weblogmine.engine.simulate.site import HOME, Site

# A request: the address, the referring page (None on arrival) and the status.
Request = tuple[str, str | None, int]

MAX_REQUESTS = 60


@dataclass(frozen=True)
class Habits:
    """Each is a probability."""

    goes_on: float = 0.42  # wants another page after reading one
    browses: float = 0.45  # that page is a neighbour of the one just read
    strays: float = 0.06  # takes a wrong turn on the way, and backs out
    uses_back_button: float = 0.6  # rather than the menu or breadcrumbs, where both would do
    reloads_on_back: float = 0.3  # the browser asks again for a page that it goes back to
    meets_fault: float = 0.4  # acts on a planted fault when the chance comes


class Walker:
    def __init__(self, site: Site, faults: Faults, habits: Habits, random: Random) -> None:
        self.site, self.faults, self.habits, self.random = site, faults, habits, random
        self._pages = range(len(site.names))
        self._demand = list(accumulate(site.demand))
        self._hub_of = {page: hub for hub in faults.hubs for page in hub}
        self._requests: list[Request] = []
        self._history: list[int] = []
        self._read: set[int] = set()
        self._reloads = False

    def session(self) -> list[Request]:
        self._requests, self._history, self._read = [], [], set()
        self._reloads = self._chance(self.habits.reloads_on_back)
        wishes = [self._any_page()]
        self._open(HOME if self._chance(self.site.home_share) or wishes[0] in self.faults.buried else wishes[0])
        while wishes and len(self._requests) < MAX_REQUESTS:
            page = wishes.pop()
            self._seek(page)
            self._read.add(page)
            wishes = wishes or self._next_wishes(page)
        self._buy()
        return self._requests

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _any_page(self) -> int:
        return self.random.choices(self._pages, cum_weights=self._demand)[0]

    def _next_wishes(self, page: int) -> list[int]:
        planted = [wish for wish in self._planted_wishes(page) if wish not in self._read]
        if planted or not self._chance(self.habits.goes_on):
            return planted
        if not self._chance(self.habits.browses):
            return [self._any_page()]
        return [self.random.choice(self.site.related[page] * 3 + self.site.children[self.site.trails[page][-2]])]

    def _planted_wishes(self, page: int) -> list[int]:
        if page in self._hub_of:
            return self.random.sample(self._hub_of[page], 3)
        if page in self.faults.wanted_next and self._chance(self.habits.meets_fault):
            return [self.faults.wanted_next[page]]
        if page in self.faults.broken and self._chance(self.habits.meets_fault):
            dead, intended = self.faults.broken[page]
            self._requests.append((dead, self.site.names[page], 404))
            return [intended] if self._chance(0.25) else []
        return []

    def _seek(self, page: int) -> None:
        expected = self.faults.expected_under.get(page)
        hidden = page != self._history[-1] and not self.site.has_link(self._history[-1], page)
        if expected is not None and hidden and self._chance(1.5 * self.habits.meets_fault):
            self._go(expected)
            if len(self._history) > 1 and self._chance(self.habits.uses_back_button):
                self._back()
        self._go(page)

    def _go(self, page: int) -> None:
        trail = self.site.trails[page]
        while (here := self._history[-1]) != page:
            if here in trail:
                self._stray(here)
            elif self._go_back(trail):
                continue
            self._open(next(step for step in reversed(trail) if self.site.has_link(here, step)))

    def _stray(self, here: int) -> None:
        if self._chance(self.habits.strays):
            self._open(self.random.choice(self.site.children[here]))
            self._back()

    def _go_back(self, trail: tuple[int, ...]) -> bool:
        """Presses Back until on the trail, if it is near and the page itself is not on offer."""
        near = any(page in trail for page in self._history[-4:])
        if not near or trail[-1] in self.site.related[self._history[-1]]:
            return False
        if not self._chance(self.habits.uses_back_button):
            return False
        while self._history[-1] not in trail:
            self._back()
        return True

    def _back(self) -> None:
        self._history.pop()
        if self._reloads:
            names = [self.site.names[page] for page in self._history[-2:]]
            self._requests.append((names[-1], names[0] if len(names) == 2 else None, 200))

    def _open(self, page: int) -> None:
        here = self._history[-1] if self._history else None
        referrer = None if here is None else self.site.names[here]
        if here is not None and (here, page) in self.faults.redirected:
            self._requests.append((self.faults.redirected[here, page], referrer, 301))
        self._requests.append((self.site.names[page], referrer, 200))
        self._history.append(page)

    def _buy(self) -> None:
        persuaded = any(page in self._read for page in self.site.persuaders)
        for step, page in enumerate(self.site.checkout):
            if not self._chance(0.8 if step else 0.55 if persuaded else 0.07):
                return
            self._open(page)
