"""Who may see or change a site. The instance's admin owns every site."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from apps.accounts.models import Membership
from apps.sites.models import Site

View = Callable[..., HttpResponseBase]


def sites_of(user: Any) -> QuerySet[Site]:
    return Site.objects.all() if user.is_superuser else Site.objects.filter(memberships__user=user)


def site_or_404(user: Any, slug: str) -> Site:
    # PostgreSQL fails on a NUL rather than finding nothing.
    if "\0" in slug:
        raise Http404
    return get_object_or_404(sites_of(user), slug=slug)


def is_owner(user: Any, site: Site) -> bool:
    return user.is_superuser or site.memberships.filter(user=user, role=Membership.Role.OWNER).exists()


def add_owner(user: Any, site: Site) -> None:
    site.memberships.update_or_create(user=user, defaults={"role": Membership.Role.OWNER})


def member_view(view: View) -> View:
    """Turns the address's `site` into a Site. Viewers may only read; templates can ask `request.is_owner`."""
    return _guarded(view, owners_only=False)


def owner_view(view: View) -> View:
    return _guarded(view, owners_only=True)


def _guarded(view: View, owners_only: bool) -> View:
    @wraps(view)
    def guard(request: HttpRequest, site: str, **arguments: Any) -> HttpResponseBase:
        found = site_or_404(request.user, site)
        owner = is_owner(request.user, found)
        if not owner and (owners_only or request.method not in ("GET", "HEAD")):
            raise PermissionDenied
        vars(request)["is_owner"] = owner
        return view(request, found, **arguments)

    return guard
