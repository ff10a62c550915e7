from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.sites.command import ProductCommand
from apps.upkeep.backup import restore


class Command(ProductCommand):
    help = "Load a backup into an empty instance, on either kind of database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path)

    def handle(self, *, path: Path, **options: Any) -> None:
        restore(path)
        self.stdout.write(f"Restored {path}.")
