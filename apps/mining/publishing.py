"""What surrounds a run's mining: other apps' steps, the comparison with the run on show, and taking its place."""

from django.utils import timezone

from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.logs.services import LOGS_GROUP, TIDY_STAGE
from apps.mining.models import Comparison, Run
from apps.mining.parts import queue_mining, queue_stage
from apps.mining.services import run_of
from apps.sites.plugins import declared

PUBLISH_STAGE = 10_000


def queue_run(run: Run) -> None:
    """Other apps' steps need only the sessions, so they go on beside the mining."""
    run.save()
    steps = list(declared("run_steps").values())
    # Mining is second in line, so that with two cores it starts at once.
    _queue_steps(run, steps[:1])
    queue_mining(run, stage=0)
    _queue_steps(run, steps[1:])


def _queue_steps(run: Run, kinds: list[str]) -> None:
    for kind in kinds:
        queue_stage(run, kind, 0, needed_by=PUBLISH_STAGE)


def queue_publishing(run: Run, stage: int) -> None:
    earlier = run.site.runs.filter(id__lt=run.id, session_count__gt=0, is_sample=run.is_sample)
    if not run.is_period and (before := earlier.current()):
        comparison = Comparison.objects.create(before=before, after=run, automatic=True)
        enqueue(run.site, "compare", group=run.group, stage=stage, comparison_id=comparison.id)
    queue_stage(run, "publish", PUBLISH_STAGE)


def publish(job: Job, run_id: int) -> None:
    run = run_of(job)
    with finishing(job):
        run.finished = timezone.now()
        run.save(update_fields=["finished"])
        if not run.is_sample and run.site.runs.filter(is_sample=True).exists():
            enqueue(run.site, "tidy", group=LOGS_GROUP, stage=TIDY_STAGE)
        if run.trigger != Run.Trigger.COMMAND and not run.is_period:
            for group, kind in declared("after_run").items():
                enqueue(run.site, kind, group=group, run_id=run.id)
