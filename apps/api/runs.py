from datetime import date, datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status
from pydantic import BaseModel

from apps.api.auth import WRITE, site_of
from apps.api.paging import Page, Window, paged
from apps.jobs.progress import stage_progress
from apps.jobs.sweeper import workers_alive
from apps.mining.models import Run
from apps.mining.services import start_run

router = Router(tags=["Runs"])


class RunRequest(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    min_support: str | None = Field(None, description="A share such as 0.005, 0.5% or 2/9; or auto.", examples=["auto"])
    min_confidence: str | None = Field(None, examples=["0.2"])
    max_length: int | None = Field(None, examples=[4])
    first_day: date | None = Field(None, examples=[None])
    last_day: date | None = Field(None, examples=[None])


class RunSummary(Schema):
    id: int
    state: Literal["working", "done", "failed"]
    error: str
    note: str
    trigger: Run.Trigger
    created: datetime
    finished: datetime | None
    min_support: str
    automatic_support: bool
    min_confidence: str
    max_length: int
    is_period: bool
    first_day: date | None
    last_day: date | None
    session_count: int
    part_count: int
    parts_reused: int
    itemset_count: int
    rule_count: int
    trusted_rule_count: int

    @staticmethod
    def resolve_state(run: Run) -> str:
        return "done" if run.finished else "failed" if run.error else "working"


class Stage(Schema):
    label: str
    done: int
    total: int
    fraction: float


class SiteStatus(Schema):
    site: str
    current_run: int | None = Field(description="The run whose results are on show.")
    stages: list[Stage] = Field(description="The work under way. Empty when the site is idle.")
    workers_alive: bool


@router.post("/runs", auth=WRITE, response={202: RunSummary}, summary="Start a run")
def start(request: HttpRequest, choices: RunRequest | None = None) -> Status[Run]:
    """Thresholds left out are the site's, which stay as they are. A run for chosen days never goes on show."""
    return Status(202, start_run(site_of(request), trigger=Run.Trigger.API, **dict(choices or {})))


@router.get("/runs", response=Page[RunSummary], summary="List runs, newest first")
def runs(request: HttpRequest, window: Query[Window]) -> dict[str, Any]:
    found = site_of(request).runs.defer("segments", "part_keys")
    return paged(request, window, found.count(), found[window.rows])


@router.get("/runs/{int:run_id}", response=RunSummary, summary="Watch one run")
def run(request: HttpRequest, run_id: int) -> Run:
    return get_object_or_404(site_of(request).runs, id=run_id)


@router.get("/status", response=SiteStatus, summary="See what the site is working on")
def status(request: HttpRequest) -> dict[str, Any]:
    site = site_of(request)
    # In this order, an idle answer never names a run that the work just done has replaced.
    stages = stage_progress(site)
    current = site.runs.current()
    return {
        "site": site.slug,
        "current_run": current and current.id,
        "stages": stages,
        "workers_alive": workers_alive(),
    }
