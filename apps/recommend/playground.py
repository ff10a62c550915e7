"""What the playground shows for some chosen pages."""

from typing import Any

import numpy as np

from apps.recommend.models import LiveModel
from apps.recommend.serving import load_suggester, resolve
from apps.sites.models import Site
from apps.ui.bars import Bar
from apps.ui.links import site_url
from weblogmine.engine.recommend.catalogue import MODELS
from weblogmine.engine.recommend.suggester import Suggester, Suggestion

SUGGESTIONS = 10
OFFERED_NAMES = 2000


def try_pages(site: Site, live: LiveModel, addresses: list[str]) -> dict[str, Any]:
    suggester = load_suggester(live.name, live.folder)
    facts = suggester.facts
    pages = list(dict.fromkeys(reversed(resolve(addresses, site, facts))))[::-1]
    found = suggester.suggest(pages, SUGGESTIONS, public_only=False)
    return {
        "chosen": [
            {"page": page, "known": page in facts.ids, "without": _url(site, [each for each in pages if each != page])}
            for page in pages
        ],
        "suggestions": [_row(suggester, pages, each) | {"add": _url(site, [*pages, each.page])} for each in found],
        "fallback": not found or found[0].fallback,
        "names": [facts.names[page] for page in np.argsort(-facts.counts, kind="stable")[:OFFERED_NAMES]],
        "explanation": MODELS[live.name].explanation,
        "contest": [Bar(MODELS[name].label, ndcg, text=f"{ndcg:.3f}") for name, ndcg in live.contest.get("ndcg", [])],
    }


def _row(suggester: Suggester, pages: list[str], suggestion: Suggestion) -> dict[str, Any]:
    facts = suggester.facts
    page = facts.ids[suggestion.page]
    return {
        "page": suggestion.page,
        "score": suggestion.score,
        "site_share": facts.counts[page] / facts.sessions,
        "private": not facts.linkable[page],
        "reasons": suggester.reasons(pages, suggestion.page)[:2],
    }


def _url(site: Site, pages: list[str]) -> str:
    return site_url("recommend:playground", site.slug, page=pages)
