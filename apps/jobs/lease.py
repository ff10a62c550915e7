"""A running job's hold on its row."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F
from django.utils import timezone

from apps.jobs.models import Job, JobQuerySet
from apps.sites.services import lock_site


class LeaseLostError(Exception):
    """The job was cancelled, deleted or given to another worker."""


def claim(job_id: int, site_id: int) -> Job | None:
    now = timezone.now()
    job = Job.objects.filter(id=job_id)
    with transaction.atomic():
        lock_site(site_id)
        taken = job.ready().update(
            state=Job.State.RUNNING,
            attempt=F("attempt") + 1,
            worker=f"{socket.gethostname()}:{os.getpid()}",
            started=now,
            heartbeat=now,
        )
        if not taken:
            # If it is merely not ready any more, it needs a new message when it is.
            job.filter(state=Job.State.QUEUED).update(sent=None)
            return None
        return job.select_related("site").get()


def held(job: Job) -> JobQuerySet:
    return Job.objects.filter(id=job.id, attempt=job.attempt, state=Job.State.RUNNING)


@contextmanager
def holding(job: Job) -> Iterator[None]:
    """A transaction that happens only while this attempt still owns the job."""
    with transaction.atomic():
        if not held(job).update(heartbeat=timezone.now()):
            raise LeaseLostError
        yield
        held(job).update(heartbeat=timezone.now())


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """As `holding`, and the job is done in the same commit: its writes and new jobs happen exactly once."""
    with holding(job):
        yield
        mark_done(job)


def mark_done(job: Job) -> None:
    held(job).update(state=Job.State.DONE, progress=1, finished=timezone.now())


def report_progress(job: Job, fraction: float) -> None:
    """Also the point at which a long job notices that it was cancelled."""
    if not held(job).update(progress=fraction, heartbeat=timezone.now()):
        raise LeaseLostError


@contextmanager
def beating(job: Job) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(settings.JOB_LEASE_SECONDS / 4):
            with suppress(Error):
                held(job).update(heartbeat=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
