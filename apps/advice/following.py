"""Before and after, for advice that was acted on."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby

from apps.advice.models import Decision
from apps.jobs.models import Job
from apps.logs.fingerprints import fingerprint
from apps.logs.quota import within_limit
from apps.logs.segments import read_sessions
from apps.sites.models import Site
from weblogmine.engine.advice.advise import most_recent
from weblogmine.engine.advice.follow_up import trouble
from weblogmine.engine.advice.item import Item
from weblogmine.engine.advice.journeys import trace
from weblogmine.engine.sessions.visits import Visits

# On each side of the day of the change. Whole weeks, so that weekdays weigh the same.
DAYS_COMPARED = 28
SESSIONS_COMPARED = 100_000


def follow_up(job: Job) -> None:
    measure_changes(job.site)


def measure_changes(site: Site) -> None:
    """Reads sessions only for changes whose days have new or other sessions."""
    done = site.decisions.filter(state=Decision.State.DONE).order_by("done_on")
    for day, decisions in groupby(done, lambda decision: decision.done_on or date.min):
        before, after = _days_beside(site, day, -1), _days_beside(site, day, 1)
        basis = fingerprint(before, after)
        if stale := [decision for decision in decisions if decision.measured_from != basis]:
            counts = zip(stale, _troubles(site, before, stale), _troubles(site, after, stale), strict=True)
            for decision, earlier, later in counts:
                outcome = _fullest(decision, {"before": earlier, "after": later}, site)
                done.filter(id=decision.id, done_on=day).update(outcome=outcome, measured_from=basis)


def _days_beside(site: Site, day: date, direction: int) -> list[str]:
    """The nearest days first. The day itself is neither before nor after."""
    edges = sorted(day + timedelta(direction * days) for days in (1, DAYS_COMPARED))
    segments = site.segments.filter(day__range=edges, session_count__gt=0).order_by("day" if direction > 0 else "-day")
    return within_limit(segments.values_list("digest", "session_count"), SESSIONS_COMPARED)


def _troubles(site: Site, digests: Sequence[str], decisions: Sequence[Decision]) -> list[list[int]]:
    if not digests:
        return [[0, 0] for _ in decisions]
    journeys = trace(most_recent(Visits(read_sessions(site, digests))))
    shares = (trouble(journeys, Item.from_json(decision.item)) for decision in decisions)
    return [[share.count, share.total] for share in shares]


def _fullest(decision: Decision, outcome: dict[str, list[int]], site: Site) -> dict[str, list[int]]:
    """Sessions that have passed the site's retention period take no result with them."""
    if not decision.outcome or not site.keep_sessions_days:
        return outcome
    return {side: max(counts, decision.outcome[side], key=lambda pair: pair[1]) for side, counts in outcome.items()}
