"""Finds the jobs that a dead worker or a lost message left behind."""

import os
import socket
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from apps.jobs.models import Job, Pulse
from apps.jobs.outcomes import requeue
from apps.jobs.queue import dispatch


def sweep() -> None:
    Pulse.objects.update_or_create(id=1, defaults={"seen": timezone.now()})
    requeue_abandoned()
    for site_id in Job.objects.filter(state=Job.State.QUEUED).values_list("site_id", flat=True).distinct():
        dispatch(site_id)


def requeue_abandoned() -> None:
    running = Job.objects.filter(state=Job.State.RUNNING)
    for suspect in filter(_abandoned, running):
        with transaction.atomic():
            # A locked row is in the middle of its commit, and so alive.
            job = running.select_for_update(skip_locked=True).filter(id=suspect.id).first()
            if job and _abandoned(job):
                requeue(job)


def workers_alive() -> bool:
    """Busy workers have no time to sweep, but their jobs' heartbeats show them."""
    since = _leases_ago(2)
    beating = Job.objects.filter(state=Job.State.RUNNING, heartbeat__gt=since)
    return Pulse.objects.filter(seen__gt=since).exists() or beating.exists()


def _leases_ago(count: int) -> datetime:
    return timezone.now() - timedelta(seconds=count * settings.JOB_LEASE_SECONDS)


def _abandoned(job: Job) -> bool:
    return job.heartbeat is None or job.heartbeat < _leases_ago(1) or _process_is_gone(job.worker)


def _process_is_gone(worker: str) -> bool:
    """Spares the wait for the lease to lapse when the worker ran on this machine."""
    host, _, process = worker.rpartition(":")
    if host != socket.gethostname():
        return False
    try:
        os.kill(int(process), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
