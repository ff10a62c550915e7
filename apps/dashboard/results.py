"""A published run's results in memory. They never change, so each web process keeps those it used last."""

import json
from functools import cached_property
from threading import Lock

import polars as pl

from apps.dashboard.summaries import TRAILS_FILE, map_summary
from apps.mining.models import Run
from apps.mining.results import itemsets_frame, scan_rules
from weblogmine.engine.patterns.columns import TRUSTED, lines_column
from weblogmine.engine.sessions.statistics import SiteStatistics
from weblogmine.engine.sessions.trails import Trails
from weblogmine.engine.sessions.trends import Calendar

BYTES_IN_MEMORY = 400_000_000
BYTES_PER_RUN, BYTES_PER_SESSION, BYTES_PER_RULE = 10_000_000, 100, 350

_kept: dict[tuple[str, int], "Results"] = {}
_lock = Lock()


class Results:
    def __init__(self, run: Run) -> None:
        self.run = run
        # Roughly, once everything is loaded or mapped.
        self.size = BYTES_PER_RUN + BYTES_PER_SESSION * run.session_count + BYTES_PER_RULE * run.rule_count

    @cached_property
    def statistics(self) -> SiteStatistics:
        stored = json.loads(bytes(map_summary(self.run, "site.json")))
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
        return Trails.from_bytes(self.pages["page"], map_summary(self.run, TRAILS_FILE))

    @cached_property
    def rules(self) -> pl.DataFrame:
        """Each side is lines, as on the Rule model."""
        return self._read_rules(pl.lit(True))

    @cached_property
    def default_rules(self) -> pl.DataFrame:
        """Read apart from the rest, which most pages never need."""
        return self._read_rules(self.is_default)

    @cached_property
    def is_default(self) -> pl.Expr:
        """Trusted rules; failing those, the ones that are not redundant; failing those, all."""
        if self.run.trusted_rule_count:
            return TRUSTED
        return pl.lit(True) if self.rules["redundant"].all() else ~pl.col("redundant")

    @cached_property
    def itemsets(self) -> pl.DataFrame:
        sets = itemsets_frame(self.run)
        return sets.with_columns(lines_column("pages"), length=pl.col("pages").list.len()).rechunk()

    def page(self, name: str) -> dict | None:
        place = self.pages["page"].index_of(name)
        return None if place is None else {"id": place, **self.pages.row(place, named=True)}

    def _frame(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(bytes(map_summary(self.run, f"{name}.parquet")))

    def _read_rules(self, wanted: pl.Expr) -> pl.DataFrame:
        strength = (pl.col("count") * pl.coalesce("adjusted_lift", "lift").log(2)).fill_nan(0)
        # Streaming would leave uneven chunks, which every later filter would have to copy.
        return scan_rules(self.run).filter(wanted).with_columns(strength=strength).collect(engine="in-memory")


def results_of(run: Run) -> Results:
    """The run last asked for is always kept, and those before it for as long as they fit."""
    key = (run.site.folder, run.id)
    with _lock:
        results = _kept[key] = _kept.pop(key) if key in _kept else Results(run)
        while len(_kept) > 1 and sum(kept.size for kept in _kept.values()) > BYTES_IN_MEMORY:
            del _kept[next(iter(_kept))]
    return results
