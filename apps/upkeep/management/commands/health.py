from typing import Any

from django.core.management.base import CommandError

from apps.sites.command import ProductCommand
from apps.upkeep.health import checks


class Command(ProductCommand):
    help = "Exit non-zero unless the database, the workers and the disk are well."

    def handle(self, **options: Any) -> None:
        if failing := [name for name, well in checks().items() if not well]:
            raise CommandError(f"Not well: {', '.join(failing)}")
        self.stdout.write("All is well.")
