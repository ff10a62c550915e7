"""Two Celery workers beside one, each with one thread, from stored files to the published run."""

import argparse
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.harness import scratch
from benchmarks.inputs import write_days
from benchmarks.running import running, set_up_django, wait_for_jobs


def process(files: list[Path]) -> float:
    from apps.jobs.inline import without_workers
    from apps.jobs.queue import dispatch
    from apps.logs.services import add_file
    from apps.mining.services import start_run
    from apps.sites.services import create_site

    site = create_site(name="workers")
    with without_workers():
        for path in files:
            with path.open("rb") as stream:
                add_file(site, name=path.name, stream=stream, mine=False)
        # A command's run is followed by no training, which would only hold up the next round.
        start_run(site, trigger="command")
    start = time.perf_counter()
    dispatch(site.id)
    wait_for_jobs(site, after_run=False)
    seconds = time.perf_counter() - start
    wait_for_jobs(site, after_run=True)
    return seconds


def with_workers(count: int, files: list[Path]) -> float:
    with ExitStack() as workers:
        for _ in range(count):
            workers.enter_context(running("worker", WEBLOGMINE_CONCURRENCY="1", POLARS_MAX_THREADS="1"))
        # The first round loads the workers' libraries.
        return median([process(files) for _ in range(4)][1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=2_300_000)
    options = parser.parse_args()
    with scratch() as folder:
        set_up_django()
        files = write_days(folder / "days", lines=options.lines, days=8)
        one, two = (with_workers(count, files) for count in (1, 2))
    print(f"One worker: {one:.2f} s. Two: {two:.2f} s, {one / two:.2f}x as fast.")


if __name__ == "__main__":
    main()
