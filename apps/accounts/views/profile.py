from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import site_or_404, sites_of
from apps.accounts.forms import ChangeEmailForm, ChangePasswordForm, ConfirmedForm
from apps.accounts.members import choose_digests, delete_account
from apps.accounts.views.members import apply_role
from weblogmine.engine.errors import InputError


def profile(request: HttpRequest) -> HttpResponse:
    user: Any = request.user
    action = request.POST.get("action")
    email_form = ChangeEmailForm(user, request.POST if action == "email" else None, initial={"email": user.email})
    delete_form = ConfirmedForm(user, request.POST if action == "delete" else None, prefix="delete")
    password_form = ChangePasswordForm(user, request.POST if action == "password" else None)
    if email_form.is_valid():
        email_form.save()
        return _saved(request, "Your address is saved.")
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        return _saved(request, "Your password is changed, and your other browsers are signed out.")
    if delete_form.is_valid():
        return _delete(request)
    if action == "digests":
        choose_digests(user, request.POST.getlist("digest"))
        return _saved(request, "Your digests are saved.")
    memberships = {membership.site_id: membership for membership in user.memberships.all()}
    context = {
        "email_form": email_form,
        "password_form": password_form,
        "delete_form": delete_form,
        "sites": [(site, memberships.get(site.id)) for site in sites_of(user)],
        "mail_enabled": settings.MAIL_ENABLED,
    }
    return render(request, "accounts/profile.html", context)


def _saved(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("accounts:profile")


def _delete(request: HttpRequest) -> HttpResponse:
    try:
        delete_account(request.user, by=request.user)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("accounts:profile")
    logout(request)
    messages.success(request, "Your account is deleted.")
    return redirect("accounts:login")


@require_POST
def leave(request: HttpRequest, site: str) -> HttpResponse:
    apply_role(request, site_or_404(request.user, site), request.user, None)
    return redirect("accounts:profile")
