from argparse import ArgumentParser
from typing import Any

from apps.accounts.members import delete_account
from apps.accounts.users import find_admin, get_user
from apps.sites.command import ProductCommand


class Command(ProductCommand):
    help = "Delete an account. The admin takes over the sites that it alone owns."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USERNAME")

    def handle(self, username: str, **options: Any) -> None:
        user = get_user(username)
        revoked = delete_account(user, by=find_admin() or user)
        self.stdout.write(f"Deleted the account {user}.")
        if revoked:
            self.stdout.write(f"The tokens that it made are revoked and need replacing: {', '.join(revoked)}.")
