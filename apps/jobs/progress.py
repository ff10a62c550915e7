from dataclasses import dataclass

from django.db.models import Count, Min, Q, Sum

from apps.jobs.kinds import job_kinds
from apps.jobs.models import Job
from apps.sites.models import Site


@dataclass(frozen=True)
class StageProgress:
    kind: str
    label: str
    done: int
    total: int
    running: int
    fraction: float


def stage_progress(site: Site) -> list[StageProgress]:
    """The work under way, a kind of job at a time, in the order it was queued. Empty when the site is idle."""
    jobs = Job.objects.filter(site=site)
    since = jobs.unfinished().aggregate(since=Min("created"))["since"]
    if since is None:
        return []
    running = Q(state=Job.State.RUNNING)
    rows = (
        jobs.filter(Q(finished=None) | Q(finished__gte=since))
        .values("kind")
        .annotate(
            total=Count("id"),
            done=Count("finished"),
            running=Count("id", filter=running),
            partial=Sum("progress", filter=running, default=0),
            first=Min("id"),
        )
        .order_by("first")
    )
    return [
        StageProgress(
            kind=row["kind"],
            label=job_kinds()[row["kind"]].label,
            done=row["done"],
            total=row["total"],
            running=row["running"],
            fraction=(row["done"] + min(row["partial"], 0.99 * row["running"])) / row["total"],
        )
        for row in rows
    ]
