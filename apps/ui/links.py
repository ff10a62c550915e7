"""Addresses within a site. A chart can hold a thousand, so their parts are cached."""

from functools import lru_cache
from urllib.parse import quote

from django.urls import reverse


def site_url(view: str, slug: str, /, **query: object) -> str:
    """A list repeats its parameter."""
    lists = ((name, value if isinstance(value, list) else [value]) for name, value in query.items())
    parameters = "&".join([_parameter(name, str(value)) for name, values in lists for value in values])
    return f"{_address(view, slug)}?{parameters}" if parameters else _address(view, slug)


def page_url(slug: str, page: str, **query: object) -> str:
    """The dashboard's own view of one of the site's pages."""
    return site_url("dashboard:page", slug, page=page, **query)


@lru_cache(maxsize=1024)
def _address(view: str, slug: str) -> str:
    return reverse(view, kwargs={"site": slug})


@lru_cache(maxsize=4096)
def _parameter(name: str, value: str) -> str:
    return f"{name}={quote(value)}"
