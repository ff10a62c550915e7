from argparse import ArgumentParser
from typing import Any

from django.utils.module_loading import import_string

from apps.sites.command import ProductCommand
from apps.sites.plugins import declared
from apps.sites.services import get_site
from apps.ui.downloads import FORMATS, in_blocks


class Command(ProductCommand):
    help = "Print a site's files, its sessions, or the results of its latest run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("site", metavar="SITE")
        parser.add_argument("table", choices=list(declared("exports")))
        parser.add_argument("--format", choices=["csv", "jsonl"], default="csv")

    def handle(self, *, site: str, table: str, format: str, **options: Any) -> None:
        rows = import_string(declared("exports")[table])(get_site(site))
        write, _ = FORMATS[format]
        block = ""
        for block in in_blocks(write(rows)):
            self.stdout.write(block, ending="")
        if not block:
            self.stderr.write(f"{site} has no {table}.")
        self.stdout.flush()
