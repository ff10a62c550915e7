"""The cost of adding one more day, against that of doing all the days from scratch.

Both are timed from ingest until the rules are stored, in a process that has its libraries loaded, as a worker has.
"""

import argparse
from io import StringIO
from pathlib import Path

from django.core.management import call_command
from django.utils import timezone

from benchmarks.harness import scratch
from benchmarks.inputs import write_days
from benchmarks.running import set_up_django


def through_rules(name: str, paths: list[Path], support: str) -> tuple[float, str, bytes]:
    """The seconds taken, what was done, and the stored rules."""
    from apps.mining.exports import exported_run
    from apps.mining.results import rules_frame
    from apps.sites.services import get_site

    start = timezone.now()
    call_command("ingest", name, *map(str, paths), stdout=StringIO())
    call_command("mine", name, min_support=support, stdout=StringIO())
    run = exported_run(get_site(name))
    jobs = run.site.jobs.filter(group=run.group)
    end = jobs.filter(kind="rules").latest("id").finished or start
    mined, recounted = (jobs.filter(kind=kind).count() for kind in ("mine", "recount"))
    work = f"{run.part_count} parts, {mined} mined, {recounted} recounted, {run.rule_count:,} rules"
    return (end - start).total_seconds(), work, rules_frame(run).write_json().encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=31)
    parser.add_argument("--lines-a-day", type=int, default=285_000)
    parser.add_argument("--support", default="auto")
    options = parser.parse_args()
    with scratch() as folder:
        set_up_django()
        paths = write_days(folder / "logs", lines=options.days * options.lines_a_day, days=options.days)
        # The sessions that run past the last midnight make a small extra file.
        *earlier, last = paths[: options.days]
        through_rules(f"{folder.name}-grown", earlier, options.support)
        added, added_work, added_rules = through_rules(f"{folder.name}-grown", [last], options.support)
        whole, whole_work, whole_rules = through_rules(f"{folder.name}-fresh", [*earlier, last], options.support)
    if added_rules != whole_rules:
        raise SystemExit("The two ways gave different rules.")
    print(f"All {options.days} days: {whole:.2f} s ({whole_work})")
    print(f"Day {options.days} alone: {added:.2f} s ({added_work})")
    print(f"{whole / added:.1f}x, with identical rules")


if __name__ == "__main__":
    main()
