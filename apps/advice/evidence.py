"""What an item's page shows besides the item."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from django.db.models import Q

from apps.mining.models import Rule, Run
from weblogmine.engine.advice.item import NEW_PAGE, Item
from weblogmine.engine.patterns.columns import lines_of

_RULES_SHOWN = 6
_PAGES_MATCHED = 6

# A page's depth, its name, and whether the advice is about it.
Branch = tuple[int, str, bool]


def rules_behind(run: Run, item: Item) -> list[Rule]:
    """The run's rules from one of the item's pages to another."""
    pages = [lines_of([page]) for page in item.pages[:_PAGES_MATCHED]]
    between = reduce(or_, (Q(antecedent=page, consequent__in=pages) for page in pages))
    return list(run.rules.filter(between).order_by("-significant", "-confidence", "id")[:_RULES_SHOWN])


def section_trees(item: Item) -> tuple[list[Branch], list[Branch]]:
    """Where a hub's pages are today, and where the new page would put them."""
    pages, routes = item.facts["pages"], item.facts["routes"]
    shared = [names[0] for names in zip(*routes, strict=False) if len(set(names)) == 1 and names[0] not in pages]
    proposed = [[*shared, NEW_PAGE, page] for page in pages]
    return _tree(routes, pages), _tree(proposed, [*pages, NEW_PAGE])


def _tree(routes: Iterable[list[str]], marked: list[str]) -> list[Branch]:
    branches = sorted({tuple(route[:length]) for route in routes for length in range(1, len(route) + 1)})
    return [(len(branch) - 1, branch[-1], branch[-1] in marked) for branch in branches]
