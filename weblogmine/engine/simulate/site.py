"""Made-up sites: their pages, the links between them, and how much each page is wanted."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Literal, get_args

Shape = Literal["tree", "blog", "shop"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
HOME = 0

_SECTIONS = {
    "tree": "services study research about news library",
    "blog": "travel food gardening photography books",
    "shop": "camping hiking cycling climbing paddling",
}
_GROUPS = {
    "tree": "guides fees events projects policies courses facilities reports grants contacts forms archive",
    "blog": "basics reviews stories how-to ideas essays notes favourites",
    "shop": "clothing footwear bags tools safety accessories kits spares",
}
_QUALITIES = {
    "tree": "annual local online evening summer winter new shared open regional advanced short",
    "blog": "slow first autumn simple quiet spring small lost early long rainy weekend",
    "shop": "alpine trail ultralight coastal summit compact storm classic winter touring junior pro",
}
_THINGS = {
    "tree": "timetable handbook application survey funding permits workshops map prices checklist calendar results",
    "blog": "harvest journey recipes mornings walks portraits markets letters islands bread seeds rivers",
    "shop": "jacket tent stove helmet boots lantern backpack gloves bottle rope compass mat",
}
_HELP_PAGES = ("help", "more-topics", "policies", "documents", "returns-form")
_CHECKOUT_PAGES = ("/cart", "/checkout", "/checkout/payment", "/checkout/thank-you")


@dataclass
class Site:
    """A page's id is its place in each list. It links to its children, ancestors, related pages and the menu."""

    names: list[str] = field(default_factory=list)
    trails: list[tuple[int, ...]] = field(default_factory=list)  # from the home page down to the page itself
    children: list[list[int]] = field(default_factory=list)
    related: list[list[int]] = field(default_factory=list)
    demand: list[float] = field(default_factory=list)
    checkout: list[int] = field(default_factory=list)
    # Pages that make a purchase likelier.
    persuaders: list[int] = field(default_factory=list)
    home_share: float = 0.45

    def add(self, name: str, parent: int | None, demand: float = 0.0) -> int:
        page = len(self.names)
        self.names.append(name)
        self.trails.append((page,) if parent is None else (*self.trails[parent], page))
        self.children.append([])
        self.related.append([])
        self.demand.append(demand)
        if parent is not None:
            self.children[parent].append(page)
        return page

    def links(self, page: int) -> list[int]:
        found = {*self.children[page], *self.trails[page], *self.children[HOME], *self.related[page]}
        return sorted(found - {page})

    def has_link(self, source: int, target: int) -> bool:
        trail = self.trails[target]
        return len(trail) <= 2 or trail[-2] == source or target in self.trails[source] or target in self.related[source]

    def leaves(self) -> list[int]:
        return [page for page, below in enumerate(self.children) if not below and self.demand[page] > 0]


def build_site(shape: Shape, pages: int, random: Random) -> Site:
    """A site of `pages` pages, or of the few dozen that its menu and sections need."""
    site = Site(home_share={"tree": 0.5, "blog": 0.2, "shop": 0.4}[shape])
    site.add("/", None)
    sections = [site.add(f"/{word}/", HOME) for word in _SECTIONS[shape].split()]
    _add_help(site)
    if shape == "shop":
        _add_checkout(site)
    groups = _add_groups(site, shape, sections, pages // (6 if shape == "tree" else 11), random)
    name_leaf = _leaf_namer(site, shape, random)
    for index in range(max(pages - len(site.names), len(groups))):
        group = groups[index % len(groups)]
        site.add(name_leaf(group), group, demand=1.0)
    _spread_demand(site, random)
    _relate(site, random, links=1 if shape == "tree" else 2)
    return site


def _add_help(site: Site) -> None:
    page, name = HOME, "/"
    for word in _HELP_PAGES:
        name += f"{word}/"
        page = site.add(name, page)
    site.demand[page] = 1.0


def _add_checkout(site: Site) -> None:
    site.checkout = [site.add(name, None) for name in _CHECKOUT_PAGES]
    help_page = site.names.index("/help/")
    site.persuaders = [site.add(f"/help/{word}", help_page, 1.0) for word in ("delivery", "size-guide")]


def _add_groups(site: Site, shape: Shape, sections: list[int], count: int, random: Random) -> list[int]:
    """Listing pages, breadth first, so that larger sites are deeper. Returns those that will hold content."""
    words = _GROUPS[shape].split()
    queue, made = list(sections), 0
    while made < max(count, 2 * len(sections)):
        parent = queue.pop(0)
        width = min(len(words), max(2, count // (len(sections) * (3 if shape == "tree" else 1))))
        queue += [site.add(f"{site.names[parent]}{word}/", parent) for word in random.sample(words, width)]
        made += width
    return queue


def _leaf_namer(site: Site, shape: Shape, random: Random) -> Callable[[int], str]:
    qualities, things = _QUALITIES[shape].split(), _THINGS[shape].split()
    uses: dict[str, int] = {}

    def name(group: int) -> str:
        dated = f"/{random.randint(2019, 2025)}/{random.randint(1, 12):02}/"
        folder = {"tree": site.names[group], "blog": dated, "shop": "/products/"}[shape]
        stem = f"{folder}{random.choice(qualities)}-{random.choice(things)}"
        uses[stem] = uses.get(stem, 0) + 1
        return stem if uses[stem] == 1 else f"{stem}-{uses[stem]}"

    return name


def _spread_demand(site: Site, random: Random) -> None:
    """Zipf's law over content pages, summing to 1."""
    leaves = site.leaves()
    random.shuffle(leaves)
    for rank, page in enumerate(leaves):
        site.demand[page] = 1 / (rank + 20)
    for page in site.persuaders:
        site.demand[page] = sum(site.demand) / 25
    total = sum(site.demand)
    site.demand = [demand / total for demand in site.demand]


def _relate(site: Site, random: Random, links: int) -> None:
    for page in site.leaves():
        siblings = [other for other in site.children[site.trails[page][-2]] if other != page]
        site.related[page] = random.sample(siblings, min(links, len(siblings)))
