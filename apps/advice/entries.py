"""Advice as it is shown: a run's items, joined with the owner's decisions and the link map."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet
from django.urls import reverse

from apps.advice import wording
from apps.advice.link_maps import link_map_of, links_exist
from apps.advice.models import Advice, Decision
from apps.mining.models import Run
from apps.sites.models import Site
from weblogmine.engine.advice.change import Change
from weblogmine.engine.advice.item import Item
from weblogmine.engine.patterns.columns import lines_of

OPEN = "open"
_ASKS_FOR_A_LINK = ("add_link", "misplaced", "buried")


@dataclass(frozen=True)
class Entry:
    site: Site
    key: str
    item: Item
    monthly_clicks: int
    rank: int | None  # None once runs no longer find it
    decision: Decision | None
    link_exists: bool | None

    @property
    def state(self) -> str:
        return self.decision.state if self.decision else OPEN

    @property
    def url(self) -> str:
        return reverse("advice:item", args=[self.site.slug, self.key])

    @property
    def label(self) -> str:
        return "Overlooked link" if self.link_exists else wording.KINDS[self.item.kind]

    @property
    def sentence(self) -> str:
        return wording.sentence(self.item, self.link_exists)

    @property
    def reason(self) -> str:
        return wording.reason(self.item, self.link_exists)

    @property
    def change(self) -> Change | None:
        return self.decision.change if self.decision else None

    @property
    def measure(self) -> str:
        return wording.MEASURES[self.item.kind]

    @property
    def verdict(self) -> str:
        return wording.VERDICTS[self.change.verdict] if self.change else ""

    @property
    def outcome(self) -> str:
        return wording.outcome(self.change) if self.change else ""


def all_entries(site: Site, run: Run) -> list[Entry]:
    """The run's advice, best first, and then what was decided on but is no longer found."""
    return _entries(site, run.advice.all(), site.decisions.all())


def find_entry(site: Site, run: Run, key: str) -> Entry | None:
    return next(iter(_entries(site, run.advice.filter(key=key), site.decisions.filter(key=key))), None)


def pending_entries(site: Site, run: Run, *, page: str | None, limit: int) -> list[Entry]:
    closed = site.decisions.exclude(state=Decision.State.ACCEPTED).values("key")
    rows = run.advice.exclude(key__in=closed)
    if page is not None:
        # SQLite's LIKE ignores case, so the database only narrows it down.
        line = lines_of([page])
        return _entries(site, [row for row in rows.filter(pages__contains=line) if line in row.pages][:limit], ())
    return _entries(site, rows[:limit], ())


def _entries(site: Site, rows: Iterable[Advice], decisions: QuerySet[Decision] | tuple[()]) -> list[Entry]:
    found = list(_joined(rows, {decision.key: decision for decision in decisions}))
    items = [Item.from_json(stored.item) for stored, _, _ in found]
    pairs = [(item.source, item.target) if item.kind in _ASKS_FOR_A_LINK else ("", "") for item in items]
    exists = links_exist(link_map_of(site), pairs)
    return [
        Entry(site, stored.key, item, stored.monthly_clicks, rank, decision, exists.get(pair) if rank else None)
        for (stored, rank, decision), item, pair in zip(found, items, pairs, strict=True)
    ]


def _joined(
    rows: Iterable[Advice], decisions: dict[str, Decision]
) -> Iterator[tuple[Advice | Decision, int | None, Decision | None]]:
    for row in rows:
        yield row, row.rank, decisions.pop(row.key, None)
    for decision in decisions.values():
        yield decision, None, decision
