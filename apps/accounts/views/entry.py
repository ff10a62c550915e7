"""The ways in: the first-start link, signing in and invitations."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from apps.accounts.forms import NewAccountForm, SignInForm
from apps.accounts.invitations import accept, find_invitation, offers_nothing
from apps.accounts.models import Invitation
from apps.accounts.setup import create_admin, has_admin, is_setup_secret

DEAD_INVITATION = "This invitation has been used, has expired or was withdrawn. Ask the site's owner for another."

sign_in = LoginView.as_view(
    template_name="accounts/login.html", form_class=SignInForm, extra_context={"has_admin": has_admin}
)


def start_session(request: HttpRequest, user: User) -> None:
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[-1])


def dead_link(request: HttpRequest, explanation: str) -> HttpResponse:
    return render(request, "accounts/dead_link.html", {"explanation": explanation}, status=404)


@login_not_required
@never_cache
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    form = NewAccountForm(request.POST or None)
    if is_setup_secret(secret):
        if not form.is_valid():
            return render(request, "accounts/setup.html", {"form": form})
        user = form.save(commit=False)
        if create_admin(user, secret):
            start_session(request, user)
            return redirect("/")
    return dead_link(request, "The link that creates the admin works once. Until then, every start prints it.")


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_invitation(secret)
    if invitation is None:
        return dead_link(request, DEAD_INVITATION)
    if isinstance(request.user, User):
        needless = offers_nothing(invitation, request.user)
        if request.method == "POST" and not needless:
            return _admit(request, invitation, request.user)
        return render(request, "accounts/join.html", {"invitation": invitation, "needless": needless})
    form = NewAccountForm(request.POST or None, initial={"email": invitation.email})
    if form.is_valid():
        return _admit(request, invitation, form.save(commit=False))
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})


def _admit(request: HttpRequest, invitation: Invitation, user: User) -> HttpResponse:
    if not accept(invitation, user):
        return dead_link(request, DEAD_INVITATION)
    start_session(request, user)
    messages.success(request, f"You have joined {invitation.site}.")
    return redirect("dashboard:overview", site=invitation.site.slug)
