from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.accounts.access import member_view, owner_view, sites_of
from apps.accounts.forms import InviteForm
from apps.accounts.invitations import invite
from apps.accounts.members import set_role
from apps.accounts.models import Membership
from apps.sites.models import Site
from weblogmine.engine.errors import InputError


@never_cache
@member_view
def members(request: HttpRequest, site: Site) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if not form.is_valid():
        return _page(request, site, form=form)
    email = form.cleaned_data["email"]
    if link := invite(site, inviter=request.user, **form.cleaned_data):
        # Not after a redirect, which would need the link to be stored.
        return _page(request, site, form=InviteForm(), link=link, invited=email)
    messages.success(request, f"An invitation is on its way to {email}.")
    return redirect("accounts:members", site=site.slug)


def _page(request: HttpRequest, site: Site, **context: Any) -> HttpResponse:
    context |= {
        "site": site,
        "admins": User.objects.filter(is_superuser=True),
        "memberships": site.memberships.filter(user__is_superuser=False).select_related("user").order_by("id"),
        "invitations": site.invitations.all(),
        "mail_enabled": settings.MAIL_ENABLED,
        "now": timezone.now(),
    }
    return render(request, "accounts/members.html", context)


@owner_view
@require_POST
def member(request: HttpRequest, site: Site, membership_id: int) -> HttpResponse:
    user = get_object_or_404(site.memberships, id=membership_id).user
    role = request.POST.get("role")
    if role not in (*Membership.Role.values, "none"):
        raise BadRequest("Unknown role.")
    apply_role(request, site, user, None if role == "none" else role)
    if not sites_of(request.user).contains(site):
        return redirect("accounts:profile")
    return redirect("accounts:members", site=site.slug)


def apply_role(request: HttpRequest, site: Site, user: Any, role: str | None) -> None:
    try:
        revoked = set_role(site, user, role, by=request.user)
    except InputError as error:
        messages.error(request, str(error))
        return
    messages.success(request, f"The role of {user} is now {role}." if role else f"{user} has left {site}.")
    if revoked:
        messages.warning(request, f"The tokens that {user} made are revoked and need replacing: {', '.join(revoked)}.")


@owner_view
@require_POST
def withdraw(request: HttpRequest, site: Site, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(site.invitations, id=invitation_id)
    invitation.delete()
    messages.success(request, f"The invitation to {invitation.email} is withdrawn.")
    return redirect("accounts:members", site=site.slug)
