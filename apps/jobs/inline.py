"""Commands run the same jobs as workers do, in their own process."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from apps.jobs.models import Job, JobQuerySet
from apps.jobs.progress import stage_progress
from apps.jobs.runner import run_job
from apps.jobs.sweeper import requeue_abandoned
from apps.sites.models import Site

POLL_SECONDS = 0.2


@contextmanager
def without_workers() -> Iterator[None]:
    """Keep new jobs from the broker, which may not be running."""
    sending, settings.SEND_JOBS = settings.SEND_JOBS, False
    try:
        yield
    finally:
        settings.SEND_JOBS = sending


def work(site: Site, *groups: str) -> None:
    """Return when these groups (by default, all) have no job left, waiting for any that others are running."""
    jobs = Job.objects.filter(site=site)
    if groups:
        jobs = jobs.filter(group__in=groups)
    with without_workers():
        requeue_abandoned()
        # Other threads cannot see an open transaction.
        if connection.in_atomic_block:
            _work_in_turn(jobs)
        else:
            _work_in_threads(site, jobs)


def _work_in_turn(jobs: JobQuerySet) -> None:
    while job := jobs.ready().first():
        run_job(job.id)


def _work_in_threads(site: Site, jobs: JobQuerySet) -> None:
    active: dict[Future[None], int] = {}
    pool = ThreadPoolExecutor(settings.JOB_CONCURRENCY)
    while active or jobs.unfinished().exists():
        ready = jobs.ready().exclude(id__in=active.values()).values_list("id", flat=True)
        for job_id in ready[: 2 * settings.JOB_CONCURRENCY - len(active)]:
            active[pool.submit(_run_and_disconnect, job_id)] = job_id
        _show(site)
        if not active:
            time.sleep(POLL_SECONDS)
            requeue_abandoned()
        for future in wait(active, POLL_SECONDS, FIRST_COMPLETED).done:
            del active[future]
            future.result()
    pool.shutdown()
    _show(site)


def _run_and_disconnect(job_id: int) -> None:
    try:
        run_job(job_id)
    finally:
        connection.close()


def _show(site: Site) -> None:
    if sys.stderr.isatty():
        current = next((stage for stage in stage_progress(site) if stage.fraction < 1), None)
        text = f"{current.label}: {current.fraction:.0%}" if current else ""
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
