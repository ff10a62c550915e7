from typing import TYPE_CHECKING, Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from apps.advice import wording
from apps.advice.models import Review

if TYPE_CHECKING:
    from apps.advice.entries import Entry

register = template.Library()


@register.filter
def headline(entry: "Entry") -> SafeString:
    """The entry's sentence, with its page names set apart."""
    item = entry.item
    names = {"source": item.source, "target": item.target, "intended": item.facts.get("intended")}
    marked = {field: format_html('<b class="path">{}</b>', name) for field, name in names.items()}
    return format_html(wording.headline(item, entry.link_exists), **marked)


@register.inclusion_tag("advice/brief.html")
def top_advice(shown: Any, limit: int = 5) -> dict[str, Any]:
    """`shown` has a `site`, a `run` and a `link_query`."""
    return _brief(shown, None, limit) | {"review": Review.objects.filter(run=shown.run).first()}


@register.inclusion_tag("advice/brief.html")
def page_advice(shown: Any, page: str, limit: int = 5) -> dict[str, Any]:
    return _brief(shown, page, limit)


def _brief(shown: Any, page: str | None, limit: int) -> dict[str, Any]:
    # Django imports every tag library on start-up, and this would bring Polars with it.
    from apps.advice.entries import pending_entries

    entries = pending_entries(shown.site, shown.run, page=page, limit=limit)
    return {"entries": entries, "page": page, "site": shown.site, "run_id": shown.link_query.get("run")}
