from typing import Any

from django.core.management.base import CommandError

from apps.sites.command import ProductCommand
from apps.upkeep.health import FAULTS, checks


class Command(ProductCommand):
    help = "Exit non-zero unless the database, the workers and the disk are well."

    def handle(self, **options: Any) -> None:
        if failing := [FAULTS[name] for name, well in checks().items() if not well]:
            raise CommandError(" ".join(failing))
        self.stdout.write("All is well.")
