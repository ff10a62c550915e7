"""Faults planted in a made-up site: the answers that advice should find."""

from dataclasses import dataclass, field
from random import Random

from weblogmine.engine.simulate.site import Site

HUB_SIZE = 4


@dataclass(frozen=True)
class Plan:
    """How many faults of each kind to plant. Each page involved is wanted by `share` of the visitors."""

    missing_links: int = 5
    misplaced: int = 5
    broken_links: int = 5
    redirected_links: int = 2
    buried: int = 1
    hubs: int = 1
    share: float = 0.007


NOTHING = Plan(0, 0, 0, 0, 0, 0)


@dataclass
class Faults:
    """By page id."""

    wanted_next: dict[int, int] = field(default_factory=dict)  # page -> the unlinked page that its readers want
    expected_under: dict[int, int] = field(default_factory=dict)  # page -> where people look for it
    broken: dict[int, tuple[str, int]] = field(default_factory=dict)  # page -> dead address, intended page
    redirected: dict[tuple[int, int], str] = field(default_factory=dict)  # link -> the old address that it uses
    buried: list[int] = field(default_factory=list)
    hubs: list[list[int]] = field(default_factory=list)

    def answers(self, site: Site) -> dict[str, list[tuple[str, ...]]]:
        """By kind of advice: (source, target) for links and misplaced pages, the page if buried, a hub's pages."""
        name = site.names
        return {
            "add_link": [(name[source], name[target]) for source, target in self.wanted_next.items()],
            "misplaced": [(name[expected], name[page]) for page, expected in self.expected_under.items()],
            "broken_link": [(name[source], dead) for source, (dead, _) in self.broken.items()],
            "redirected_link": [(name[source], old) for (source, _), old in self.redirected.items()],
            "buried": [(name[page],) for page in self.buried],
            "hub": [tuple(sorted(name[page] for page in hub)) for hub in self.hubs],
        }


def plant(site: Site, plan: Plan, random: Random) -> Faults:
    """Chooses the pages, no two faults sharing one, and raises the site's demand for them."""
    picker, faults = _Picker(site, plan.share, random), Faults()
    faults.buried = [picker.deepest() for _ in range(plan.buried)]
    for _ in range(plan.missing_links):
        source = picker.wanted()
        faults.wanted_next[source] = picker.elsewhere(source)
    for _ in range(plan.misplaced):
        page = picker.wanted()
        faults.expected_under[page] = site.trails[picker.elsewhere(page)][-2]
    for _ in range(plan.broken_links):
        source = picker.wanted()
        intended = picker.elsewhere(source)
        faults.broken[source] = (_mistyped(site.names[intended]), intended)
    for _ in range(plan.redirected_links):
        page = picker.wanted()
        faults.redirected[site.trails[page][-2], page] = f"/old{site.names[page]}"
    for _ in range(plan.hubs):
        hub = [picker.wanted()]
        while len(hub) < HUB_SIZE:
            hub.append(picker.elsewhere(*hub))
        faults.hubs.append(hub)
    return faults


def _mistyped(name: str) -> str:
    cut = name.rindex("/", 0, -1) + 3
    return name[:cut] + name[cut + 1 :]


class _Picker:
    def __init__(self, site: Site, share: float, random: Random) -> None:
        self.site, self.share = site, share
        self.free = [page for page in site.leaves() if page not in site.persuaders]
        random.shuffle(self.free)

    def wanted(self) -> int:
        page = self._take(self.free)
        self.site.demand[page] = self.share
        return page

    def deepest(self) -> int:
        page = self._take(sorted(self.free, key=lambda page: -len(self.site.trails[page])))
        self.site.demand[page] = max(4 * self.share, 0.04)
        return page

    def elsewhere(self, *others: int) -> int:
        """A page in none of the others' sections."""
        trails = self.site.trails
        sections = {trails[other][1] for other in others}
        return self._take([page for page in self.free if trails[page][1] not in sections])

    def _take(self, pages: list[int]) -> int:
        if not pages:
            raise ValueError("The site has too few pages for so many faults.")
        page = pages[0]
        self.free.remove(page)
        return page
