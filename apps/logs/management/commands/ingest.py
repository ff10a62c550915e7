from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Sum

from apps.jobs.inline import without_workers, work
from apps.jobs.models import Job
from apps.jobs.runner import DISK_FULL, is_disk_full
from apps.logs.models import LogFile
from apps.logs.originals import Original, check_size, store_original
from apps.logs.services import LOGS_GROUP, refresh_site, register_file
from apps.sites.command import ProductCommand
from apps.sites.database import setup_lock
from apps.sites.models import Site
from apps.sites.services import create_site, find_site
from apps.ui.formats import counted
from weblogmine.engine.errors import InputError


class Command(ProductCommand):
    help = "Add files to a site, creating it if it is new, and cut them into sessions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("site", metavar="SITE")
        parser.add_argument("--baskets", action="store_true", help="read one transaction a line, with no cleaning")
        parser.add_argument("paths", metavar="FILE", nargs="+", type=Path)

    def handle(self, *, site: str, baskets: bool, paths: list[Path], **options: Any) -> None:
        with setup_lock():
            target = find_site(site)
            if target is None:
                if not any(path.exists() for path in paths):
                    raise InputError("\n".join(f"{path}: No such file or directory" for path in paths))
                target = create_site(name=site)
                self.stdout.write(f"Created the site {target.slug}.")
        self.problems: list[str] = []
        with without_workers():
            added = self.add(target, paths, baskets)
            refresh_site(target, mine=False)
        work(target, LOGS_GROUP)
        self.report(target, added)
        if self.problems:
            raise InputError("\n".join(self.problems))

    def add(self, site: Site, paths: list[Path], baskets: bool) -> list[tuple[Path, int, bool]]:
        """Files are copied in parallel but registered in the order given, which decides who owns a shared view."""
        added = []
        pool = ThreadPoolExecutor(settings.JOB_CONCURRENCY)
        copies = [(path, pool.submit(_store, site, path)) for path in paths]
        # Copying needs no interpreter, so this is the time to load Polars and, for a long job, Numba.
        import_module("apps.logs.parsing")
        if not baskets and not copies[-1][1].done():
            import_module("weblogmine.engine.logs.cutter")
        for path, stored in copies:
            try:
                file, new = register_file(site, name=path.name, original=stored.result(), baskets=baskets, mine=False)
                added.append((path, file.id, new))
            except InputError as error:
                self.problems.append(f"{path}: {error}")
            except OSError as error:
                self.problems.append(f"{path}: {DISK_FULL if is_disk_full(error) else error.strerror}")
        pool.shutdown()
        return added

    def report(self, site: Site, added: list[tuple[Path, int, bool]]) -> None:
        cut = site.jobs.filter(kind="sessionise").latest("id")
        if cut.state in (Job.State.FAILED, Job.State.CANCELLED):
            self.problems.append(f"Could not cut the sessions of {site.name}: {cut.error}")
            return
        files = site.files.defer("summary").in_bulk([file_id for _, file_id, _ in added])
        for path, file_id, new in added:
            file = files[file_id]
            if file.error:
                self.problems.append(f"{path}: {file.error}")
            else:
                self.stdout.write(f"{path}: {_describe(file) if new else f'already added, as {file.name}'}")
        if any(not file.error for file in files.values()):
            total = site.segments.aggregate(total=Sum("session_count", default=0))["total"]
            self.stdout.write(f"{site.name} has {counted(total, 'basket' if site.holds_baskets else 'session')}.")


def _store(site: Site, path: Path) -> Original:
    check_size(path.stat().st_size)
    with path.open("rb") as stream:
        return store_original(site, stream)


def _describe(file: LogFile) -> str:
    kept = f"{file.page_views:,} used" if file.holds_baskets else f"{counted(file.page_views, 'page view')} by people"
    return f"{file.format}, {counted(file.lines, 'line')}, {kept}"
