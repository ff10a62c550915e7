"""A rule as people read it: its sides, its counts against the baseline, its order and its clicks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import polars as pl

from apps.dashboard.shown import Shown
from weblogmine.engine.patterns.columns import lines_of, pages_of
from weblogmine.engine.sessions.evidence import RuleEvidence

# In a list, a common rule's order and clicks come from about this many of its sessions.
SESSIONS_SAMPLED = 2500
RULES_CONSIDERED = 500
WEAK_LIFT = 1.25


def rule_url(shown: Shown, antecedent: list[str], consequent: list[str]) -> str:
    return shown.url("rule", **{"if": antecedent, "then": consequent})


@dataclass(frozen=True)
class RuleStory:
    shown: Shown
    row: dict[str, Any]
    exact: bool = False

    @cached_property
    def antecedent(self) -> list[str]:
        return pages_of(self.row["antecedent"])

    @cached_property
    def consequent(self) -> list[str]:
        return pages_of(self.row["consequent"])

    @property
    def url(self) -> str:
        return rule_url(self.shown, self.antecedent, self.consequent)

    @property
    def baseline(self) -> float:
        return self.row["consequent_count"] / self.shown.run.session_count

    @property
    def hidden_by_length(self) -> bool:
        """Whether it looks weak only because the baseline counts sessions too short to hold it."""
        return self.row["lift"] < WEAK_LIFT and self.row["adjusted_lift"] > max(1, self.row["lift"])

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


def best_stories(shown: Shown, top: int, page: str | None = None) -> list[RuleStory]:
    """The strongest rules of the default view, or those on one page. Each tells of pages that no earlier one did.

    A rule below its baseline, as `anything → /` often is, makes a poor headline and is left to the table.
    """
    keys = ["strength", "confidence", "antecedent", "consequent"]
    rules = shown.results.default_rules.lazy().filter(pl.col("lift") > 1)
    if page is not None:
        rules = rules.filter(pl.any_horizontal(pl.col(keys[2:]).str.contains(lines_of([page]), literal=True)))
    by_pages: dict[frozenset[str], list[RuleStory]] = {}
    told: set[str] = set()
    for row in rules.top_k(RULES_CONSIDERED, by=keys).sort(keys, descending=True).collect().to_dicts():
        story = RuleStory(shown, row)
        pages = frozenset(story.antecedent + story.consequent)
        if pages in by_pages or (len(by_pages) < top and told.isdisjoint(pages - {page})):
            by_pages.setdefault(pages, []).append(story)
            told |= pages
    return [_in_visiting_order(stories) for stories in by_pages.values()]


def related_stories(story: RuleStory, top: int) -> list[RuleStory]:
    """The rules with one page fewer, the most confident first, and then the reverse."""
    first, second = story.antecedent, story.consequent
    sides = [(side, second) for side in _one_fewer(first)] + [(first, side) for side in _one_fewer(second)]
    shorter = sorted(_find(story.shown, sides), key=lambda row: -row["confidence"])[: top - 1]
    return [RuleStory(story.shown, row) for row in shorter + _find(story.shown, [(second, first)])]


def find_story(shown: Shown, antecedent: list[str], consequent: list[str]) -> RuleStory | None:
    return next((RuleStory(shown, row, exact=True) for row in _find(shown, [(antecedent, consequent)])), None)


def _find(shown: Shown, sides: list[tuple[list[str], list[str]]]) -> list[dict[str, Any]]:
    wanted = [(pl.col("antecedent") == lines_of(a)) & (pl.col("consequent") == lines_of(b)) for a, b in sides]
    return shown.results.rules.filter(pl.any_horizontal(wanted)).to_dicts() if wanted else []


def _one_fewer(pages: list[str]) -> list[list[str]]:
    return [pages[:place] + pages[place + 1 :] for place in range(len(pages))] if len(pages) > 1 else []


def _in_visiting_order(stories: list[RuleStory]) -> RuleStory:
    """Of the rules on one set of pages, the best that reads in the order people go."""
    forward = (story for story in stories if story.shown.timed and story.order == "forward")
    return next(forward, stories[0])
