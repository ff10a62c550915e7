"""Creating the admin and signing in."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from apps.accounts.forms import NewAccountForm, SignInForm
from apps.accounts.setup import create_admin, has_admin, is_setup_secret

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
