"""What marks each segment: its size, its defining pages and its rules."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from weblogmine.engine.recommend.base import Options, best_pages
from weblogmine.engine.recommend.dataset import Dataset
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.rules import mine_rules
from weblogmine.engine.recommend.segments import Segmentation

DEFINING_PAGES = 8
RULES = 5
MIN_PAGE_SHARE = 0.05
MIN_PAGE_LIFT = 1.25


def segment_profiles(data: Dataset) -> list[dict[str, Any]]:
    """Largest first, as plain values. They are about the sessions that go beyond one page."""
    data = replace(data, histories=data.histories.latest(len(data.histories), min_length=2))
    if not len(data.histories):
        return []
    segmentation = Segmentation.fit(data.histories)
    segments = segmentation.assign(data.histories)
    groups = [data.histories.take(np.flatnonzero(segments == segment)) for segment in range(segmentation.count)]
    profiles = [
        {
            "sessions": len(members),
            "share": len(members) / len(data.histories),
            "mean_pages": float(members.lengths.mean()),
            "pages": _defining_pages(members, data),
            "rules": _rules(members, data),
        }
        for members in sorted(filter(len, groups), key=len, reverse=True)
    ]
    return [profile for profile in profiles if profile["pages"]]


def _defining_pages(members: Histories, data: Dataset) -> list[dict[str, Any]]:
    """Ranked by their part in how the segment differs from the site: share × log lift."""
    shares, usual = members.page_counts / len(members), data.histories.page_counts / len(data.histories)
    common = np.flatnonzero(shares >= np.maximum(MIN_PAGE_SHARE, np.minimum(MIN_PAGE_LIFT * usual, (1 + usual) / 2)))
    [best] = best_pages((shares[common] * np.log(shares[common] / usual[common]))[None], DEFINING_PAGES)
    return [
        {"page": data.names[page], "share": float(shares[page]), "site_share": float(usual[page])}
        for page in common[best[best >= 0]].tolist()
    ]


def _rules(members: Histories, data: Dataset) -> list[dict[str, Any]]:
    """Page → page, but for the home page. A rule that leads to what the whole segment views anyway comes last."""
    options = Options(max_length=2, min_count=max(2, len(members) // 50), min_confidence=Fraction(1, 2))
    rules = mine_rules(members, options)
    here, everywhere = (each.page_counts[rules.consequents] / len(each) for each in (members, data.histories))
    usual = 0.9 * here + 0.1 * everywhere
    confidences = rules.confidences
    home = data.names.index_of("/")
    excess = rules.counts * (confidences - usual)
    excess *= (rules.consequents != home) & (rules.antecedents[rules.sides, 0] != home)
    chosen: dict[frozenset[int], dict[str, Any]] = {}
    for rule in np.argsort(-excess, kind="stable")[: min(2 * RULES, (excess > 0).sum())]:
        first, second = int(rules.antecedents[rules.sides[rule], 0]), int(rules.consequents[rule])
        row = {"count": int(rules.counts[rule]), "confidence": float(confidences[rule])}
        chosen.setdefault(
            frozenset((first, second)), {"antecedent": data.names[first], "consequent": data.names[second]} | row
        )
    return list(chosen.values())[:RULES]
