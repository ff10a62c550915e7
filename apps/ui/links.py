from urllib.parse import urlencode

from django.urls import reverse


def site_url(view: str, slug: str, **query: object) -> str:
    address = reverse(view, kwargs={"site": slug})
    return f"{address}?{urlencode(query, doseq=True)}" if query else address


def page_url(slug: str, page: str) -> str:
    """The dashboard's own view of one of the site's pages."""
    return site_url("dashboard:page", slug, page=page)
