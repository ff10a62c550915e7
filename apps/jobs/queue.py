"""Adding jobs, and telling workers of them."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from apps.jobs.kinds import job_kinds
from apps.jobs.models import Job
from apps.sites.models import Site
from apps.sites.services import lock_site

logger = logging.getLogger(__name__)

# Each job that ends sends more, so this bounds the broker's queue and lets sites take turns.
MESSAGES_PER_DISPATCH = 16


def enqueue(
    site: Site, kind: str, *, group: str, stage: int = 0, needed_by: int = 0, subject: str = "", **arguments: Any
) -> Job:
    """Add a job, unless the same one is still waiting. It starts once its group's earlier stages have ended."""
    with transaction.atomic():
        # Claims take this lock too, so a job found waiting here will see what the caller has written.
        lock_site(site.id)
        same = site.jobs.filter(state=Job.State.QUEUED, group=group, stage=stage, kind=kind, subject=subject)
        job = next((job for job in same if job.arguments == arguments), None) or site.jobs.create(
            kind=kind,
            group=group,
            stage=stage,
            needed_by=needed_by,
            subject=subject,
            arguments=arguments,
            alone=job_kinds()[kind].alone,
        )
        transaction.on_commit(lambda: dispatch(site.id))
    return job


def dispatch(site_id: int) -> None:
    """Send a message for ready jobs that have had none, or whose message seems lost."""
    if not settings.SEND_JOBS:
        return
    now = timezone.now()
    overdue = now - timedelta(seconds=settings.JOB_LEASE_SECONDS)
    ready = Job.objects.filter(site_id=site_id).ready().values_list("id", flat=True)[:MESSAGES_PER_DISPATCH]
    for job_id in list(ready):
        if Job.objects.filter(Q(sent=None) | Q(sent__lt=overdue), id=job_id).update(sent=now) and not _send(job_id):
            Job.objects.filter(id=job_id).update(sent=None)
            return


def _send(job_id: int) -> bool:
    from weblogmine.celery import app

    try:
        app.send_task("apps.jobs.tasks.run", [job_id])
    except Exception as error:  # Whatever ails the broker, the row is safe and the sweeper sends it again.
        logger.warning("Could not reach the broker: %s", error)
        return False
    return True
