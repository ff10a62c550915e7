"""The jobs that begin a run. They hold the site's lease, so the segments that they pin are consistent."""

from datetime import date

from django.db.models import Max, QuerySet

from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.logs.models import Segment
from apps.logs.services import SAMPLE_NAME
from apps.mining.models import Run
from apps.mining.publishing import queue_run
from apps.mining.services import draft_run, run_of
from weblogmine.engine.patterns.thresholds import automatic_support, format_share


def plan_run(job: Job, run_id: int) -> None:
    run = run_of(job)
    _pin(run)
    with finishing(job):
        queue_run(run)


def remine(job: Job, trigger: str = Run.Trigger.UPLOAD) -> None:
    """Begin a run with the site's settings, unless it would repeat the latest."""
    run = draft_run(job.site, trigger)
    _pin(run)
    with finishing(job):
        if not _is_repeat(run):
            queue_run(run)


def _pin(run: Run) -> None:
    rows = list(segments_of(run).values_list("digest", "day", "session_count"))
    run.segments = [{"digest": digest, "day": day and day.isoformat(), "sessions": size} for digest, day, size in rows]
    run.session_count = sum(size for _, _, size in rows)
    run.is_sample = run.site.files.filter(name=SAMPLE_NAME).exists()
    if rows:
        run.first_day, run.last_day = rows[0][1], rows[-1][1]
    if run.automatic_support:
        run.min_support = format_share(automatic_support(run.session_count))


def segments_of(run: Run) -> QuerySet[Segment]:
    segments = run.site.segments.all()
    if run.is_period:
        return segments.filter(day__range=(run.first_day or date.min, run.last_day or date.max))
    # The window ends with the data, not with today, so it never empties while logs are late.
    if run.site.window_days and (last := segments.aggregate(last=Max("day"))["last"]):
        return segments.filter(day__gte=date.fromordinal(max(1, last.toordinal() - run.site.window_days + 1)))
    return segments


def _is_repeat(run: Run) -> bool:
    latest = run.site.runs.filter(is_period=False).first()
    if latest is None or latest.error or latest.failed_steps():
        return False
    # One that is still to be planned will pin the same segments, and must not be hidden by a later one.
    if run.site.jobs.unfinished().filter(kind="plan", arguments__run_id=latest.id).exists():
        return True
    return _inputs(latest) == _inputs(run)


def _inputs(run: Run) -> tuple[object, ...]:
    return run.segments, run.automatic_support or run.min_support, run.min_confidence, run.max_length
