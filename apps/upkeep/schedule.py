"""What happens unasked: beat ticks, and each site's own clock decides."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.utils import timezone

from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.logs.services import LOGS_GROUP, PARSE_STAGE, PLAN_STAGE, refresh_site
from apps.mining.models import Run
from apps.sites.models import Site
from apps.upkeep.models import DigestState
from apps.upkeep.retention import apply_retention
from apps.upkeep.watching import has_news, is_watched


def tick() -> None:
    now = timezone.now()
    for site in Site.objects.all():
        if last_night(site, now) > site.last_scheduled:
            _start_night(site, now)
        elif has_news(site):
            enqueue(site, "watch", group=LOGS_GROUP, stage=PARSE_STAGE, growing=False)
    for state in DigestState.objects.filter(due=True).select_related("site"):
        _queue_digest_when_idle(state)


def last_night(site: Site, now: datetime) -> datetime:
    """The latest moment, up to now, at which the site's clock showed its scheduled time."""
    moment = datetime.combine(now.astimezone(site.zone).date(), site.schedule_time, site.zone)
    return moment if moment <= now else moment - timedelta(days=1)


def mining_is_due(site: Site, now: datetime) -> bool:
    night = last_night(site, now)
    if site.schedule == Site.Schedule.WEEKLY:
        night -= timedelta(days=night.weekday())
    return site.schedule != Site.Schedule.NEVER and night > site.last_scheduled


@transaction.atomic
def _start_night(site: Site, now: datetime) -> None:
    """However many nights were missed, and however many schedulers run, this happens once."""
    if not Site.objects.filter(id=site.id, last_scheduled=site.last_scheduled).update(last_scheduled=now):
        return
    if is_watched(site):
        enqueue(site, "watch", group=LOGS_GROUP, stage=PARSE_STAGE, growing=True)
    enqueue(site, "nightly", group=LOGS_GROUP, stage=PARSE_STAGE, mine=mining_is_due(site, now))


def nightly(job: Job, *, mine: bool) -> None:
    site = job.site
    apply_retention(site)
    SessionStore.clear_expired()
    with finishing(job):
        refresh_site(site, mine=False)
        if mine:
            enqueue(site, "remine", group=LOGS_GROUP, stage=PLAN_STAGE, trigger=Run.Trigger.SCHEDULE)
            DigestState.objects.update_or_create(site=site, defaults={"due": settings.MAIL_ENABLED})


@transaction.atomic
def _queue_digest_when_idle(state: DigestState) -> None:
    idle = not state.site.jobs.unfinished().exists()
    if idle and DigestState.objects.filter(id=state.id, due=True).update(due=False):
        enqueue(state.site, "digest", group="digest")
