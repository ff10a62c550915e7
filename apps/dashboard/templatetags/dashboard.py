from typing import TYPE_CHECKING, Any

from django import template

from apps.accounts.access import sites_of
from apps.sites.models import Site

# Django imports every tag library on start-up, and these would bring Polars with them.
if TYPE_CHECKING:
    from apps.dashboard.shown import Shown
    from apps.dashboard.tables import Column, Order

SITES_IN_SWITCHER = 30

register = template.Library()


@register.simple_tag
def switcher_sites(user: Any) -> list[Site]:
    return list(sites_of(user).only("name", "slug")[:SITES_IN_SWITCHER])


@register.simple_tag
def run_url(shown: "Shown", view: str, **query: object) -> str:
    """The address of a dashboard view of the same run."""
    return shown.url(view, **query)


@register.inclusion_tag("dashboard/heading.html")
def heading(column: "Column", order: "Order") -> dict[str, Any]:
    """A column's heading, which sorts by it or, if that is the order already, reverses it."""
    is_sorted = order.name == column.name
    descending = not order.descending if is_sorted else column.descending
    state = ("descending" if order.descending else "ascending") if is_sorted else ""
    return {"column": column, "state": state, "sort": f"-{column.name}" if descending else column.name}
