import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django import template
from django.core.paginator import Page
from django.template import Context
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.timesince import timesince

from apps.ui import formats, links, navigation
from apps.ui.bars import Bar
from apps.ui.charts import Figure

# Shorter names fit on a line of any list.
UNBROKEN_LENGTH = 24

register = template.Library()

for _format in (formats.count, formats.compact, formats.percent, formats.number, formats.ratio, formats.duration):
    register.filter(_format)


@register.filter
def ago(moment: datetime) -> str:
    return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{timesince(moment, depth=1)} ago"


@register.filter
def page_url(name: str, site: Any) -> str:
    """`site` may also be anything with its slug and a `link_query` to carry along."""
    return links.page_url(site.slug, name, **getattr(site, "link_query", {}))


@register.filter
def breakable(name: str) -> SafeString:
    """A long name may wrap after each slash, which spares it from wrapping in the middle of a word."""
    pieces = re.split(r"(?<=./)(?=.)", name) if len(name) > UNBROKEN_LENGTH else [name]
    return format_html_join(SafeString("<wbr>"), "{}", zip(pieces))


@register.filter
def page_link(name: str, site: Any) -> SafeString:
    return format_html('<a class="path" href="{}">{}</a>', page_url(name, site), breakable(name))


@register.filter
def page_links(names: Sequence[str], site: Any) -> SafeString:
    return _chain(names, ["+"] * len(names), site)


@register.filter
def route_links(names: Sequence[str], site: Any) -> SafeString:
    return _chain(names, ["→"] * len(names), site)


@register.simple_tag
def rule_links(antecedent: Sequence[str], consequent: Sequence[str], site: Any) -> SafeString:
    return _chain([*antecedent, *consequent], [*"+" * (len(antecedent) - 1), "→", *"+" * len(consequent)], site)


def _chain(names: Sequence[str], signs: Iterable[str], site: Any) -> SafeString:
    """Each sign stays on the line of the name after it."""
    marks = ["", *(format_html('<span class="arrow">{}</span> ', sign) for sign in signs)]
    terms = zip(marks, (page_link(name, site) for name in names), strict=False)
    return format_html_join(" ", '<span class="term">{}{}</span>', terms)


@register.inclusion_tag("ui/chart.html")
def chart(figure: Figure, label: str, name: str = "") -> dict[str, Any]:
    """`label` says in words what the chart shows. `name` is its element's id, for a script to find."""
    return {"figure": figure, "label": label, "name": name}


@register.inclusion_tag("ui/bar_list.html")
def bar_list(
    bars: Sequence[Bar], label: str = "", unit: str = "", note: str = "", empty: str = "Nothing yet."
) -> dict[str, Any]:
    """`label`, `unit` and `note` head the bars' labels, values and notes."""
    longest = max((bar.value for bar in bars), default=0) or 1
    rows = [(bar, f"{100 * bar.value / longest:.1f}") for bar in bars]
    return {"rows": rows, "label": label, "unit": unit, "note": note, "empty": empty}


@register.inclusion_tag("ui/pagination.html")
def pagination(page: Page) -> dict[str, Any]:
    """Links that set `p` and keep the rest of the query."""
    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
    return {"page": page, "numbers": numbers}


@register.inclusion_tag("ui/site_menu.html", takes_context=True)
def site_menu(context: Context, site: Any) -> dict[str, Any]:
    match = context["request"].resolver_match
    sections, tabs = navigation.menu(site, match.view_name if match else "", context["request"].GET.get("run", ""))
    return {"sections": sections, "tabs": tabs}
