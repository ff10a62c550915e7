"""A published run's results in memory. They never change, so each web process keeps those it used last."""

import json
from functools import cached_property
from threading import Lock

import polars as pl

from apps.dashboard.summaries import read_summary
from apps.mining.models import Run
from apps.mining.results import itemsets_frame, rules_frame
from weblogmine.engine.sessions.statistics import SiteStatistics
from weblogmine.engine.sessions.trails import Trails
from weblogmine.engine.sessions.trends import Calendar

BYTES_IN_MEMORY = 400_000_000
BYTES_PER_RUN, BYTES_PER_SESSION, BYTES_PER_RULE = 10_000_000, 100, 350

TRUSTED = pl.col("significant") & ~pl.col("redundant")

_kept: dict[tuple[str, int], "Results"] = {}
_lock = Lock()


class Results:
    def __init__(self, run: Run) -> None:
        self.run = run
        # Roughly, once everything is loaded.
        self.size = BYTES_PER_RUN + BYTES_PER_SESSION * run.session_count + BYTES_PER_RULE * run.rule_count

    @cached_property
    def statistics(self) -> SiteStatistics:
        stored = json.loads(read_summary(self.run, "site.json"))
        return SiteStatistics(**stored | {"calendar": stored["calendar"] and Calendar(**stored["calendar"])})

    @cached_property
    def pages(self) -> pl.DataFrame:
        """A page's id is its row number."""
        return self._frame("pages")

    @cached_property
    def sections(self) -> pl.DataFrame:
        return self._frame("sections")

    @cached_property
    def links(self) -> pl.DataFrame:
        return self._frame("links")

    @cached_property
    def trails(self) -> Trails:
        return Trails.from_frames({"pages": self.pages} | {name: self._frame(name) for name in ("sessions", "steps")})

    @cached_property
    def rules(self) -> pl.DataFrame:
        """Each side is text, as on the Rule model."""
        lift = pl.coalesce("adjusted_lift", "lift")
        strength = (pl.col("count") * lift.log(2)).fill_nan(0)
        return (
            rules_frame(self.run).with_columns(_lines("antecedent"), _lines("consequent"), strength=strength).rechunk()
        )

    @cached_property
    def itemsets(self) -> pl.DataFrame:
        return itemsets_frame(self.run).with_columns(_lines("pages"), length=pl.col("pages").list.len()).rechunk()

    @cached_property
    def default_rules(self) -> pl.Expr:
        """Trusted rules or, where there are none, the best of the rest."""
        choices = (TRUSTED, ~pl.col("redundant"))
        return next((kept for kept in choices if self.rules.select(kept.any()).item()), pl.lit(True))

    def page(self, name: str) -> dict | None:
        place = self.pages["page"].index_of(name)
        return None if place is None else {"id": place, **self.pages.row(place, named=True)}

    def _frame(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(read_summary(self.run, f"{name}.parquet"))


def _lines(column: str) -> pl.Expr:
    """Text is several times faster to search than a list of names."""
    return pl.format("\n{}\n", pl.col(column).list.join("\n")).alias(column)


def results_of(run: Run) -> Results:
    """The run last asked for is always kept, and those before it for as long as they fit."""
    key = (run.site.folder, run.id)
    with _lock:
        results = _kept[key] = _kept.pop(key) if key in _kept else Results(run)
        while len(_kept) > 1 and sum(kept.size for kept in _kept.values()) > BYTES_IN_MEMORY:
            del _kept[next(iter(_kept))]
    return results


def forget_results() -> None:
    with _lock:
        _kept.clear()
