"""Links that set a new password. The mailbox and the server's shell can get one; a site's owner cannot."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.cache import cache
from django.utils.http import urlsafe_base64_encode

from apps.accounts.links import public_link
from apps.accounts.mail import try_mail

SECONDS_BETWEEN_MAILS = 300


def reset_link(user: User) -> str:
    encoded_id = urlsafe_base64_encode(str(user.id).encode())
    return public_link("accounts:new_password", encoded_id, default_token_generator.make_token(user))


def mail_reset_links(email: str) -> None:
    for user in User.objects.filter(email__iexact=email, is_active=True):
        pause = f"reset-mailed-{user.id}"
        if cache.add(pause, True, SECONDS_BETWEEN_MAILS):
            subject = "Reset your weblogmine password"
            if not try_mail(user.email, subject, "accounts/reset.txt", user=user, link=reset_link(user)):
                cache.delete(pause)
