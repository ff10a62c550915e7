from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from apps.accounts.resets import reset_link
from apps.sites.command import ProductCommand
from weblogmine.engine.errors import InputError


class Command(ProductCommand):
    help = "Print a one-time link that sets a new password for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, username: str, **options: Any) -> None:
        user = User.objects.filter(username__iexact=username).first()
        if user is None:
            known = ", ".join(User.objects.order_by("id").values_list("username", flat=True)[:20])
            hint = f"Accounts: {known}." if known else "`serve` prints a link that creates the admin."
            raise InputError(f"There is no account {username}. {hint}")
        self.stdout.write(reset_link(user))
