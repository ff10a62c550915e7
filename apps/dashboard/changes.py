"""How rules changed between two runs, ready to show."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from apps.dashboard.rule_stories import rule_url
from apps.dashboard.shown import Shown
from apps.mining.models import Comparison
from apps.mining.results import changes_frame
from apps.ui.links import site_url

TONES = {"new": "info", "stronger": "success", "weaker": "warning", "gone": ""}
TOP_CHANGES = 4


@dataclass(frozen=True)
class Changes:
    after: Shown
    comparison: Comparison

    @property
    def url(self) -> str:
        runs = {"before": self.comparison.before_id, "after": self.comparison.after_id}
        return site_url("dashboard:compare", self.after.slug, **runs)

    @cached_property
    def frame(self) -> pl.DataFrame:
        return changes_frame(self.comparison)

    @property
    def counts(self) -> dict[str, int]:
        return {kind: int((self.frame["kind"] == kind).sum()) for kind in TONES}

    @property
    def top(self) -> list[dict[str, Any]]:
        return self.described(self.frame.head(TOP_CHANGES).to_dicts())

    def described(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """A rule that is gone links to the earlier run."""
        earlier = self.comparison.before
        before = Shown(self.after.site, earlier, {"run": earlier.id})
        homes = [before if row["kind"] == "gone" else self.after for row in rows]
        return [
            row | {"tone": TONES[row["kind"]], "url": rule_url(home, row["antecedent"], row["consequent"])}
            for row, home in zip(rows, homes, strict=True)
        ]


def latest_changes(shown: Shown) -> Changes | None:
    """Since the run that this one replaced."""
    comparison = shown.run.comparisons.filter(automatic=True, ready=True).select_related("before").first()
    return Changes(shown, comparison) if comparison else None
