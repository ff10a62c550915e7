"""A run's rules and advice, as the same rows that `weblogmine export` writes."""

from datetime import date
from typing import Any, Generic, Literal

import polars as pl
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, create_model

from apps.advice.entries import all_entries
from apps.advice.exports import entry_rows
from apps.advice.wording import KINDS
from apps.api.auth import site_of
from apps.api.paging import Item, Page, Window, paged
from apps.dashboard.results import results_of
from apps.dashboard.tables import Order
from apps.mining.models import Run
from apps.ui.downloads import as_json_row
from weblogmine.engine.patterns.catalogue import CATALOGUE
from weblogmine.engine.patterns.columns import TRUSTED, lines_of, pages_column

router = Router(tags=["Results"])

Measure = float | Literal["Infinity", "-Infinity"] | None
_SIDES = ("antecedent", "consequent")
_SORTS = tuple(sign + name for name in ("count", *CATALOGUE) for sign in ("-", ""))


class RunWindow(Window):
    run: int | None = Field(None, description="By default, the run on show.")


class RuleQuery(RunWindow):
    trusted: bool = Field(False, description="Only rules that are significant and not redundant.")
    page: str | None = Field(None, description="Only rules with exactly this page on either side.")
    sort: Literal[_SORTS] | None = Field(None, description="A minus puts the highest first.")  # type: ignore[valid-type]


class AdviceQuery(RunWindow):
    kind: Literal[tuple(KINDS)] | None = None  # type: ignore[valid-type]


class RunPage(Page[Item], Generic[Item]):
    run: int


class RuleCounts(BaseModel):
    antecedent: list[str]
    consequent: list[str]
    length: int
    count: int
    antecedent_count: int
    consequent_count: int
    significant: bool
    redundant: bool


_MEASURES: dict[str, Any] = {name: (Measure, Field(description=info.explanation)) for name, info in CATALOGUE.items()}
Rule = create_model("Rule", __base__=RuleCounts, **_MEASURES)


class Advice(BaseModel, extra="allow"):
    rank: int
    kind: str
    source: str
    target: str
    sessions: int
    clicks_saved_per_month: int
    advice: str
    reason: str
    state: str
    done_on: date | None


@router.get("/rules", response=RunPage[Rule], summary="Read rules, trusted ones first")  # type: ignore[valid-type]
def rules(request: HttpRequest, query: Query[RuleQuery]) -> dict[str, Any]:
    run = _finished_run(request, query.run)
    found = results_of(run).rules.drop("strength")
    if query.trusted:
        found = found.filter(TRUSTED)
    if query.page is not None:
        found = found.filter(pl.any_horizontal(pl.col(_SIDES).str.contains(lines_of([query.page]), literal=True)))
    shown = found[Order.of(query.sort).rows(found)[query.rows]] if query.sort else found[query.rows]
    rows = shown.with_columns(map(pages_column, _SIDES)).iter_rows(named=True)
    return paged(request, query, found.height, map(as_json_row, rows), run=run.id)


@router.get("/advice", response=RunPage[Advice], summary="Read advice, best first")
def advice(request: HttpRequest, query: Query[AdviceQuery]) -> dict[str, Any]:
    run = _finished_run(request, query.run)
    found = [entry for entry in all_entries(run.site, run) if entry.rank and query.kind in (None, entry.item.kind)]
    return paged(request, query, len(found), entry_rows(found[query.rows]), run=run.id)


def _finished_run(request: HttpRequest, run_id: int | None) -> Run:
    runs = site_of(request).runs
    run = runs.current() if run_id is None else get_object_or_404(runs, id=run_id)
    if run is None:
        raise HttpError(409, "This site has no results yet. Upload a log, and wait for its run to finish.")
    if not run.finished:
        raise HttpError(409, f"Run {run.id} failed: {run.error}" if run.error else f"Run {run.id} is still working.")
    return run
