from argparse import ArgumentParser
from typing import Any

from apps.accounts.resets import reset_link
from apps.accounts.users import get_user
from apps.sites.command import ProductCommand


class Command(ProductCommand):
    help = "Print a one-time link that sets a new password for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USERNAME")

    def handle(self, username: str, **options: Any) -> None:
        self.stdout.write(reset_link(get_user(username)))
