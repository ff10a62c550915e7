from collections.abc import Iterable, Iterator
from typing import Any

from apps.advice.entries import Entry, all_entries
from apps.mining.exports import exported_run
from apps.sites.models import Site


def advice_rows(site: Site) -> Iterator[dict[str, Any]]:
    return entry_rows(entry for entry in all_entries(site, exported_run(site)) if entry.rank)


def entry_rows(entries: Iterable[Entry]) -> Iterator[dict[str, Any]]:
    for entry in entries:
        item = entry.item
        yield {
            "rank": entry.rank,
            "kind": item.kind,
            "source": item.source,
            "target": item.target,
            "sessions": item.sessions,
            "clicks_saved_per_month": entry.monthly_clicks,
            "advice": entry.sentence,
            "reason": entry.reason,
            "intended": item.facts.get("intended"),
            "pages": item.pages,
            "link_exists": entry.link_exists,
            "state": entry.state,
            "done_on": entry.decision and entry.decision.done_on,
            "outcome": f"{entry.verdict}. {entry.outcome}" if entry.change else None,
        }
