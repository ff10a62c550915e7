"""The one-time link that creates the admin."""

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from apps.accounts.models import FirstStart
from apps.accounts.users import find_admin


def has_admin() -> bool:
    return find_admin() is not None


def setup_path() -> str | None:
    """The same path on every start until it is used, and then None."""
    if has_admin():
        return None
    return reverse("accounts:setup", args=[FirstStart.objects.get_or_create(id=1)[0].secret])


def is_setup_secret(secret: str) -> bool:
    row = FirstStart.objects.first()
    return row is not None and constant_time_compare(row.secret, secret) and not has_admin()


@transaction.atomic
def create_admin(user: User, secret: str) -> bool:
    """Save the new user as the admin. False if the link has been used meanwhile."""
    deleted, _ = FirstStart.objects.filter(secret=secret).delete()
    if not deleted or has_admin():
        return False
    user.is_superuser = True
    user.save()
    return True
