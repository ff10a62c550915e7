"""The run step that works out and stores advice."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from hashlib import blake2b

from apps.advice.audience import store_audience
from apps.advice.following import measure_changes
from apps.advice.models import Advice, Review
from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.logs.quota import within_limit
from apps.logs.segments import load_visits
from apps.mining.models import Run
from weblogmine.engine.advice.advise import MAX_SESSIONS, Findings, advise, most_recent
from weblogmine.engine.advice.item import Item
from weblogmine.engine.advice.misses import SITE_WIDE
from weblogmine.engine.advice.prefetch import plan_prefetch
from weblogmine.engine.patterns.columns import lines_of
from weblogmine.engine.sessions.visits import Visits


def review_run(job: Job, run_id: int) -> None:
    run = job.site.runs.get(id=run_id)
    if not run.session_count:
        return
    latest = within_limit([(segment["digest"], segment["sessions"]) for segment in run.segments[::-1]], MAX_SESSIONS)
    visits = most_recent(load_visits(run.site, latest[::-1]))
    findings = advise(visits)
    review = _review(run, visits, findings)
    store_audience(run, visits)
    if not run.is_period:
        measure_changes(run.site)
    with finishing(job):
        review.save()
        Advice.objects.bulk_create(_rows(review, findings.items), ignore_conflicts=True)


def _review(run: Run, visits: Visits, findings: Findings) -> Review:
    review = Review(run=run, session_count=len(visits), moving_sessions=findings.moving_sessions)
    if findings.structure:
        first, last = (
            datetime.fromtimestamp(edge, run.site.zone) for edge in (visits.starts.min(), visits.starts.max())
        )
        review.first_day, review.last_day = first.date(), last.date()
        review.days = max(1, (last - first).total_seconds() / 86400)
        review.has_referrers = findings.structure.journeys.has_referrers
        offset = last.utcoffset()
        review.prefetch = asdict(plan_prefetch(findings.structure, int(offset.total_seconds()) if offset else 0))
    return review


def _rows(review: Review, items: Sequence[Item]) -> Iterator[Advice]:
    decided = review.run.site.decisions.filter(item__kind="hub")
    hubs = {decision.key: set(decision.item["facts"]["pages"]) for decision in decided}
    for rank, item in enumerate(items, 1):
        yield Advice(
            run=review.run,
            rank=rank,
            key=_key(item, hubs),
            monthly_clicks=review.monthly(item.clicks_saved),
            pages=lines_of(item.pages),
            item=asdict(item),
        )


def _key(item: Item, decided_hubs: dict[str, set[str]]) -> str:
    """Leaves out whatever may waver between runs, so that a decision sticks."""
    if item.kind == "hub":
        pages = set(item.facts["pages"])
        for key, known in decided_hubs.items():
            if 2 * len(pages & known) >= len(pages | known):
                del decided_hubs[key]
                return key
        parts = [item.kind, *sorted(pages)]
    elif item.kind == "buried" or item.facts.get("source_count", 1) > SITE_WIDE:
        parts = [item.kind, item.target]
    else:
        parts = ["add_link" if item.kind == "misplaced" else item.kind, item.source, item.target]
    return blake2b("\n".join(parts).encode(), digest_size=8).hexdigest()
