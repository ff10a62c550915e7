"""The job that takes over when a run has too many patterns."""

from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.mining.counting import load_part
from apps.mining.parts import queue_mining
from apps.mining.services import run_of
from weblogmine.engine.errors import InputError
from weblogmine.engine.patterns.overflow import describe_overflow, workable_thresholds
from weblogmine.engine.patterns.thresholds import format_share


def find_thresholds(job: Job, run_id: int) -> None:
    """An automatic support moves up. One that the admin chose never does: the run fails, naming one that works."""
    run = run_of(job)
    workable = workable_thresholds(load_part(run.site, run.digests), run.thresholds, run.limits)
    if not (run.automatic_support and workable and workable.max_length == run.max_length):
        raise InputError(describe_overflow(run.thresholds, workable, run.limits))
    run.min_support, run.support_raised = format_share(workable.support), True
    with finishing(job):
        queue_mining(run, job.stage + 1)
