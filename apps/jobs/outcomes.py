"""How a job ends badly, and how it comes back."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from apps.jobs.lease import held
from apps.jobs.models import Job, JobQuerySet
from apps.jobs.queue import dispatch

MAX_INTERRUPTIONS = 5


def fail(job: Job, error: str) -> None:
    _stop(job, held(job), Job.State.FAILED, error)


def cancel(job: Job) -> None:
    _stop(job, Job.objects.filter(id=job.id).unfinished(), Job.State.CANCELLED, "Cancelled.")
    dispatch(job.site_id)


def requeue(job: Job) -> None:
    """After an interruption that was none of the job's doing, as far as anyone can tell."""
    if job.interruptions + 1 < MAX_INTERRUPTIONS:
        held(job).update(state=Job.State.QUEUED, sent=None, progress=0, interruptions=job.interruptions + 1)
    else:
        fail(job, f"Interrupted {MAX_INTERRUPTIONS} times. The worker may be short of memory, or losing the database.")


def retry(job: Job) -> None:
    """Queue a stopped job again, with the one that stopped it and all that must run for that to be of use."""
    cause = job.stopped_by or job
    wanted = Q(id=cause.id) | Q(stopped_by=cause)
    if _is_shared_work(cause):
        wanted |= Q(alone=False)
    with transaction.atomic():
        stopped = _group_of(job).filter(wanted, state__in=[Job.State.FAILED, Job.State.CANCELLED]).order_by("id")
        for each in stopped.select_for_update():
            Job.objects.filter(id=each.id).update(
                state=Job.State.QUEUED, error="", stopped_by=None, sent=None, finished=None, progress=0, interruptions=0
            )
            _tell_owner(each, "")
    dispatch(job.site_id)


@transaction.atomic
def _stop(job: Job, row: JobQuerySet, state: str, error: str) -> None:
    now = timezone.now()
    if not row.update(state=state, error=error, finished=now):
        return
    _tell_owner(job, error)
    if not job.definition.essential:
        return
    useless = Q(stage__gt=job.stage)
    if _is_shared_work(job):
        useless |= Q(stage=job.stage, kind=job.kind)
    for other in _group_of(job).filter(useless, state=Job.State.QUEUED).select_for_update().order_by("id"):
        Job.objects.filter(id=other.id).update(state=Job.State.CANCELLED, error=error, finished=now, stopped_by=job)
        _tell_owner(other, error)


def _group_of(job: Job) -> JobQuerySet:
    return Job.objects.filter(site=job.site_id, group=job.group)


def _is_shared_work(job: Job) -> bool:
    """Jobs such as a run's make one result between them, so they stop together and come back together."""
    return job.definition.essential and not job.alone


def _tell_owner(job: Job, error: str) -> None:
    job.error = error
    if job.definition.on_error:
        import_string(job.definition.on_error)(job)
