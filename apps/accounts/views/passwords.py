from typing import Any

from axes.utils import reset as lift_lockouts
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.accounts.forms import AddressForm, NewPasswordForm
from apps.accounts.resets import mail_reset_links
from apps.accounts.views.entry import dead_link


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST or None)
    if settings.MAIL_ENABLED and form.is_valid():
        mail_reset_links(form.cleaned_data["email"])
        messages.success(request, "If an account has that address, a link is on its way. It works for a day.")
        return redirect("accounts:forgotten")
    return render(request, "accounts/forgotten.html", {"form": form, "mail_enabled": settings.MAIL_ENABLED})


class NewPassword(PasswordResetConfirmView):
    template_name = "accounts/new_password.html"
    form_class = NewPasswordForm
    success_url = "/"
    post_reset_login = True
    post_reset_login_backend = settings.AUTHENTICATION_BACKENDS[-1]

    def form_valid(self, form: Any) -> HttpResponse:
        lift_lockouts(username=form.user.username)
        messages.success(self.request, "Your password is changed.")
        return super().form_valid(form)

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        if not self.validlink:
            return dead_link(self.request, "A reset link works once, for a day. Ask for another on the sign-in page.")
        return super().render_to_response(context, **options)
