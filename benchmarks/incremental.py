"""Adding the last day beside doing all the days from scratch, in a process that is already up, as a worker is."""

import argparse
import os
import time
from pathlib import Path

import django

from benchmarks.harness import scratch
from benchmarks.inputs import write_days


def add_and_mine(name: str, files: list[Path]) -> tuple[float, float]:
    """Seconds until the rules are stored, and until the run is published with its advice."""
    from django.utils import timezone

    from apps.jobs.inline import without_workers, work
    from apps.logs.services import LOGS_GROUP, add_file
    from apps.sites.services import create_site, find_site

    site = find_site(name) or create_site(name=name)
    began, start = timezone.now(), time.perf_counter()
    with without_workers():
        for path in files:
            with path.open("rb") as stream:
                add_file(site, name=path.name, stream=stream)
    work(site, LOGS_GROUP)
    run = site.runs.latest("id")
    work(site, run.group)
    published = time.perf_counter() - start
    rules = site.jobs.filter(group=run.group, kind="rules").latest("id")
    assert rules.finished and site.runs.current() == run
    return (rules.finished - began).total_seconds(), published


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=31)
    parser.add_argument("--daily-lines", type=int, default=285_000)
    options = parser.parse_args()
    with scratch() as folder:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "weblogmine.settings")
        django.setup()
        from apps.sites.database import prepare_database

        prepare_database()
        files = write_days(folder / "days", lines=options.days * options.daily_lines, days=options.days)
        add_and_mine("incremental", files[:-1])
        last, whole = add_and_mine("incremental", files[-1:]), add_and_mine("scratch", files)
        print(f"| Until | Day {options.days} | All {options.days} days | Ratio |\n|---|---|---|---|")
        for label, part, everything in zip(("Rules", "Advice"), last, whole, strict=True):
            print(f"| {label} | {part:.2f} s | {everything:.2f} s | {everything / part:.1f}x |")


if __name__ == "__main__":
    main()
