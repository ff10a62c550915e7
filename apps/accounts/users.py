from django.contrib.auth.models import User

from weblogmine.engine.errors import InputError


def find_admin() -> User | None:
    return User.objects.filter(is_superuser=True).order_by("id").first()


def get_user(username: str) -> User:
    """The account that a command means."""
    if user := User.objects.filter(username__iexact=username).first():
        return user
    known = ", ".join(User.objects.order_by("id").values_list("username", flat=True)[:20])
    hint = f"Accounts: {known}." if known else "`serve` prints a link that creates the admin."
    raise InputError(f"There is no account {username}. {hint}")
