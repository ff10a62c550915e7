"""The cost of adding one more day, against that of doing all the days from scratch.

Both are timed from ingest until the rules are published, in a process that has its libraries loaded, as a worker has.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import polars as pl
from django.core.management import call_command

from benchmarks.harness import scratch
from benchmarks.inputs import write_days
from benchmarks.running import set_up_django


class Outcome(NamedTuple):
    seconds: float
    cpu_seconds: float
    work: str
    rules: pl.DataFrame

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s of CPU ({self.work})"


def through_rules(name: str, paths: list[Path], support: str) -> Outcome:
    from apps.mining.exports import exported_run
    from apps.mining.results import rules_frame
    from apps.sites.services import get_site

    start, cpu_start = time.perf_counter(), time.process_time()
    call_command("ingest", name, *map(str, paths), stdout=StringIO())
    call_command("mine", name, min_support=support, stdout=StringIO())
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    run = exported_run(get_site(name))
    mined, recounted = (run.site.jobs.filter(group=run.group, kind=kind).count() for kind in ("mine", "recount"))
    work = f"{run.part_count} parts, {mined} mined, {recounted} recounted, {run.rule_count:,} rules"
    return Outcome(seconds, cpu_seconds, work, rules_frame(run))


@contextmanager
def rules_alone() -> Iterator[None]:
    """Leaves out the jobs that are not on the way to the rules: advice, summaries and the comparison of runs."""
    with patch("apps.mining.publishing.declared", return_value={}), patch("apps.mining.comparing.compare"):
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=31)
    parser.add_argument("--lines-a-day", type=int, default=285_000)
    parser.add_argument("--support", default="auto")
    parser.add_argument("--everything", action="store_true", help="with advice, summaries and what changed")
    options = parser.parse_args()
    with scratch() as folder:
        set_up_django()
        paths = write_days(folder / "logs", lines=options.days * options.lines_a_day, days=options.days)
        # The sessions that run past the last midnight make a small extra file.
        *earlier, last = paths[: options.days]
        with nullcontext() if options.everything else rules_alone():
            through_rules(f"{folder.name}-grown", earlier, options.support)
            added = through_rules(f"{folder.name}-grown", [last], options.support)
            whole = through_rules(f"{folder.name}-fresh", [*earlier, last], options.support)
    if not added.rules.equals(whole.rules):
        raise SystemExit("The two ways gave different rules.")
    print(f"All {options.days} days: {whole}\nDay {options.days} alone: {added}")
    ratio, cpu_ratio = whole.seconds / added.seconds, whole.cpu_seconds / added.cpu_seconds
    print(f"{ratio:.1f}x, {cpu_ratio:.1f}x in CPU, with identical rules")


if __name__ == "__main__":
    main()
