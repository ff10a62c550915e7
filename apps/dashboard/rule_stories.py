"""A rule as people read it: its sides, its counts against the baseline, its order and its clicks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import polars as pl

from apps.dashboard.shown import Shown
from weblogmine.engine.sessions.evidence import RuleEvidence

# In a list, a common rule's order and clicks come from about this many of its sessions.
SESSIONS_SAMPLED = 2500


def side_pages(side: str) -> list[str]:
    return side.split("\n")[1:-1]


def side_text(pages: list[str]) -> str:
    return "\n".join(["", *pages, ""])


def rule_url(shown: Shown, antecedent: list[str], consequent: list[str]) -> str:
    return shown.url("rule", **{"if": antecedent, "then": consequent})


@dataclass(frozen=True)
class RuleStory:
    shown: Shown
    row: dict[str, Any]
    exact: bool = False

    @cached_property
    def antecedent(self) -> list[str]:
        return side_pages(self.row["antecedent"])

    @cached_property
    def consequent(self) -> list[str]:
        return side_pages(self.row["consequent"])

    @property
    def url(self) -> str:
        return rule_url(self.shown, self.antecedent, self.consequent)

    @property
    def baseline(self) -> float:
        return self.row["consequent_count"] / self.shown.run.session_count

    @cached_property
    def evidence(self) -> RuleEvidence:
        trails = self.shown.results.trails
        stride = 1 if self.exact else max(1, self.row["count"] // SESSIONS_SAMPLED)
        return RuleEvidence(trails, trails.page_ids(self.antecedent), trails.page_ids(self.consequent), stride)

    @cached_property
    def order(self) -> Literal["forward", "reverse", "either"]:
        """How the sides usually come: in at least two sessions of three."""
        first, count = self.evidence.antecedent_first, len(self.evidence.sessions)
        return "forward" if 3 * first >= 2 * count else "reverse" if 3 * first <= count else "either"

    @cached_property
    def linked(self) -> bool:
        return self.evidence.linked(self.shown.results.links)

    @property
    def click_share(self) -> float:
        return self.evidence.clicked_either_way / max(1, len(self.evidence.sessions))


def best_stories(shown: Shown, condition: pl.Expr, top: int) -> list[RuleStory]:
    """The strongest rules of the default view, one for each set of pages."""
    rules = shown.results.rules.filter(shown.results.default_rules).filter(condition)
    keys = ["strength", "confidence", "antecedent", "consequent"]
    by_pages: dict[frozenset[str], list[RuleStory]] = {}
    for row in rules.top_k(top * 8, by=keys).sort(keys, descending=True).to_dicts():
        story = RuleStory(shown, row)
        by_pages.setdefault(frozenset(story.antecedent + story.consequent), []).append(story)
    return [_in_visiting_order(stories) for stories in list(by_pages.values())[:top]]


def _in_visiting_order(stories: list[RuleStory]) -> RuleStory:
    """Of the rules on one set of pages, the best that reads in the order people go."""
    forward = (story for story in stories if story.shown.timed and story.order == "forward")
    return next(forward, stories[0])
