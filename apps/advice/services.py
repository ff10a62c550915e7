from dataclasses import asdict, replace
from datetime import date

from django.db import transaction
from django.utils import timezone

from apps.advice.entries import OPEN, Entry
from apps.advice.models import Decision
from apps.jobs.queue import enqueue
from apps.sites.services import lock_site


@transaction.atomic
def decide(entry: Entry, *, state: str, done_on: date | None = None) -> None:
    """`done_on` is the day on which the site was changed; today unless given."""
    site = entry.site
    lock_site(site.id)
    if state == OPEN:
        site.decisions.filter(key=entry.key).delete()
        return
    is_done = state == Decision.State.DONE
    site.decisions.update_or_create(
        key=entry.key,
        defaults={
            "state": state,
            "changed": timezone.now(),
            "item": asdict(replace(entry.item, samples=[])),
            "monthly_clicks": entry.monthly_clicks,
            "done_on": (done_on or site.today()) if is_done else None,
            "outcome": None,
            "measured_from": "",
        },
    )
    if is_done:
        enqueue(site, "follow_up", group="advice")
