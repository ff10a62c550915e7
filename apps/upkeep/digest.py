"""The mail that follows a scheduled run: what is new since the last one, if anything is."""

from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median_low

from django.utils import timezone

from apps.accounts.links import public_link
from apps.accounts.mail import try_mail
from apps.advice.entries import all_entries
from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.logs.models import LogFile
from apps.mining.models import Comparison, Run
from apps.mining.results import changes_frame
from apps.sites.models import Site
from apps.ui.formats import percent
from apps.upkeep.models import DigestState
from apps.upkeep.retention import refused_since
from weblogmine.engine.errors import InputError

LINES_PER_SECTION = 8
# So that an item at the edge of the list is not told each time it comes back.
ADVICE_MEMORY = timedelta(days=60)


def send_digest(job: Job) -> None:
    site, now = job.site, timezone.now()
    state, run = site.digest_state, site.runs.current()
    addresses = site.memberships.filter(wants_digest=True, user__is_active=True).exclude(user__email="")
    if addresses and (sections := _sections(site, run, state, now)):
        context = {
            "site": site,
            "sections": sections,
            "overview": public_link("dashboard:overview", site.slug),
            "profile": public_link("accounts:profile"),
        }
        subject = " ".join(f"{site.name}: {', '.join(sections).lower()}".split())
        sent = [try_mail(each.user.email, subject, "upkeep/digest.txt", **context) for each in addresses]
        if not any(sent):
            raise InputError("The mail server did not take the digest. The worker's log has its answer.")
    with finishing(job):
        DigestState.objects.filter(site=site).update(sent=now, told=_told(state, run, now))


def _sections(site: Site, run: Run | None, state: DigestState, now: datetime) -> dict[str, list[str]]:
    since = state.sent or now - timedelta(days=1)
    sections = {
        "Logs have stopped": _silence(site, since, now),
        "Failures": _failures(site, since),
        "New advice": _new_advice(site, run, state) if run else [],
        "Changed rules": _changed_rules(site, since),
    }
    return {title: _shortened(lines) for title, lines in sections.items() if lines}


def _shortened(lines: list[str]) -> list[str]:
    more = len(lines) - LINES_PER_SECTION
    return [" ".join(line.split()) for line in lines[:LINES_PER_SECTION]] + [f"and {more:,} more"] * (more > 0)


def _silence(site: Site, since: datetime, now: datetime) -> list[str]:
    """Told once, when twice the site's usual interval between files has gone by."""
    arrivals = list(site.files.filter(state=LogFile.State.READ).values_list("uploaded", flat=True))
    days: list[date] = sorted({arrival.astimezone(site.zone).date() for arrival in arrivals})[-10:]
    if not days:
        return []
    usual = median_low([later - earlier for earlier, later in pairwise(days)] or [timedelta(days=1)])
    overdue = since < max(arrivals) + 2 * usual <= now
    return [f"The last readable file arrived on {days[-1]}."] if overdue else []


def _failures(site: Site, since: datetime) -> list[str]:
    jobs = site.jobs.filter(state=Job.State.FAILED, finished__gt=since)
    return [f"{job}: {job.error}" for job in jobs] + [f"{file}: {file.error}" for file in refused_since(site, since)]


def _new_advice(site: Site, run: Run, state: DigestState) -> list[str]:
    known = {*state.told, *site.decisions.values_list("key", flat=True)}
    return [entry.sentence for entry in all_entries(site, run) if entry.key not in known]


def _told(state: DigestState, run: Run | None, now: datetime) -> dict[str, str]:
    oldest = (now - ADVICE_MEMORY).date().isoformat()
    listed = run.advice.values_list("key", flat=True) if run else []
    return {key: day for key, day in state.told.items() if day >= oldest} | dict.fromkeys(
        listed, now.date().isoformat()
    )


def _changed_rules(site: Site, since: datetime) -> list[str]:
    comparisons = Comparison.objects.filter(after__site=site, after__finished__gt=since, automatic=True, ready=True)
    lines = {}
    for comparison in comparisons.order_by("after"):
        for change in changes_frame(comparison).iter_rows(named=True):
            rule = f"{' + '.join(change['antecedent'])} → {' + '.join(change['consequent'])}"
            was, now = percent(change["before_confidence"]), percent(change["after_confidence"])
            lines[rule] = f"{change['kind'].capitalize()}: {rule} (confidence {was}, now {now})"
    return list(lines.values())
