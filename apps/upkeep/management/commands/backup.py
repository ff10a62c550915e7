from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.sites.command import ProductCommand
from apps.upkeep.backup import back_up


class Command(ProductCommand):
    help = "Write every site, account and stored file to one tar file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path)

    def handle(self, *, path: Path, **options: Any) -> None:
        back_up(path)
        self.stdout.write(f"Wrote {path}. It holds the original logs, so keep it as private as they are.")
