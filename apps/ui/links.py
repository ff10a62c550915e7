from functools import lru_cache
from urllib.parse import urlencode

from django.urls import reverse


def site_url(view: str, slug: str, **query: object) -> str:
    address = _address(view, slug)
    return f"{address}?{urlencode(query, doseq=True)}" if query else address


def page_url(slug: str, page: str, **query: object) -> str:
    """The dashboard's own view of one of the site's pages."""
    return site_url("dashboard:page", slug, page=page, **query)


@lru_cache(maxsize=1024)
def _address(view: str, slug: str) -> str:
    """A chart can hold a thousand links, and reversing each would take most of a page's time."""
    return reverse(view, kwargs={"site": slug})
