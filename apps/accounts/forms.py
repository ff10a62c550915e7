from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User

from apps.accounts.models import Membership, Token


def _shorten_password_help(first: forms.Field, second: forms.Field) -> None:
    first.help_text = "At least 8 characters, and not a common password."
    second.label, second.help_text = f"{first.label} again", ""


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That username and password do not match."}

    def clean_username(self) -> str:
        """One spelling for each name, so that changing its case earns no more guesses."""
        typed = self.cleaned_data["username"]
        user = User.objects.filter(username__iexact=typed).first()
        return user.username if user else typed.lower()


class NewAccountForm(UserCreationForm):
    email = forms.EmailField(required=False, help_text="Optional. For resetting your password, and for digests.")

    class Meta(UserCreationForm.Meta):
        model = User
        fields = ("username", "email")
        help_texts = {"username": ""}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _shorten_password_help(self.fields["password1"], self.fields["password2"])


class NewPasswordForm(SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _shorten_password_help(self.fields["new_password1"], self.fields["new_password2"])


class ChangePasswordForm(NewPasswordForm, PasswordChangeForm):
    old_password = forms.CharField(
        label="Current password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )


class ConfirmedForm(forms.Form):
    """For what a browser left signed in is not enough to do."""

    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: Any, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class ChangeEmailForm(ConfirmedForm):
    """Whoever sets the address can reset the password."""

    email = forms.EmailField(required=False, max_length=254, help_text="Digests and reset links go here.")
    field_order = ["email", "password"]

    def save(self) -> None:
        self.user.email = self.cleaned_data["email"]
        self.user.save(update_fields=["email"])


class AddressForm(forms.Form):
    email = forms.EmailField(max_length=254)


class InviteForm(AddressForm):
    role = forms.ChoiceField(
        initial=Membership.Role.VIEWER,
        widget=forms.RadioSelect,
        choices=[
            (Membership.Role.VIEWER, "Viewer: sees results and changes nothing"),
            (Membership.Role.OWNER, "Owner: also uploads, reads raw logs, changes settings and invites"),
        ],
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Where it will be used, such as “logrotate on web1”.")
    scope = forms.ChoiceField(
        initial=Token.Scope.WRITE,
        widget=forms.RadioSelect,
        choices=[
            (Token.Scope.WRITE, "Write: upload logs, start runs and read"),
            (Token.Scope.READ, "Read: files, runs, rules and advice"),
            (Token.Scope.SUGGEST, "Suggest: only page suggestions; safe in a public page"),
        ],
    )
