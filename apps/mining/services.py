"""Starting runs and comparisons. Light enough for a web process: the work is done by jobs."""

from datetime import date

from django.db import transaction

from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.logs.services import LOGS_GROUP, PLAN_STAGE, refresh_site
from apps.mining.models import Comparison, Run
from apps.sites.models import Site
from weblogmine.engine.errors import InputError
from weblogmine.engine.patterns.thresholds import check_max_length, format_share, parse_share, spell_support

COMPARISONS_GROUP = "comparisons"


def start_run(
    site: Site,
    *,
    trigger: str,
    min_support: str | None = None,
    min_confidence: str | None = None,
    max_length: int | None = None,
    first_day: date | None = None,
    last_day: date | None = None,
) -> Run:
    """A threshold left as None is the site's; a support of "" or "auto" is automatic. Either day makes it a period."""
    run = draft_run(site, trigger, min_support, min_confidence, max_length)
    run.first_day, run.last_day, run.is_period = first_day, last_day, bool(first_day or last_day)
    if run.is_period and site.holds_baskets:
        raise InputError("Baskets have no dates, so they cannot be mined by period.")
    if first_day and last_day and first_day > last_day:
        raise InputError("The period ends before it starts.")
    with transaction.atomic():
        refresh_site(site, mine=False)
        run.save()
        enqueue(site, "plan", group=LOGS_GROUP, stage=PLAN_STAGE, run_id=run.id)
    return run


def draft_run(
    site: Site,
    trigger: str,
    min_support: str | None = None,
    min_confidence: str | None = None,
    max_length: int | None = None,
) -> Run:
    """An unsaved run with checked thresholds."""
    support = spell_support(site.min_support if min_support is None else min_support)
    confidence = site.min_confidence if min_confidence is None else min_confidence
    return Run(
        site=site,
        trigger=trigger,
        automatic_support=not support,
        min_support=support,
        min_confidence=format_share(parse_share(confidence, "minimum confidence")),
        max_length=check_max_length(site.max_length if max_length is None else max_length),
    )


@transaction.atomic
def compare_runs(before: Run, after: Run) -> Comparison:
    """Queues the comparison unless it exists. Ask again until it is `ready` or has an `error`."""
    if before.site_id != after.site_id or not (before.finished and after.finished):
        raise InputError("Only finished runs of one site can be compared.")
    comparison, created = Comparison.objects.get_or_create(before=before, after=after)
    if created:
        enqueue(after.site, "compare", group=COMPARISONS_GROUP, comparison_id=comparison.id)
    return comparison


def run_of(job: Job) -> Run:
    return job.site.runs.get(id=job.arguments["run_id"])


def note_run_error(job: Job) -> None:
    Run.objects.filter(id=job.arguments["run_id"]).update(error=job.error)


def note_comparison_error(job: Job) -> None:
    Comparison.objects.filter(id=job.arguments["comparison_id"]).update(error=job.error)
