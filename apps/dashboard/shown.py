"""Which run a page shows, and what it says when there is none."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from apps.accounts.access import View, member_view
from apps.dashboard.activity import activity
from apps.dashboard.results import Results, results_of
from apps.dashboard.summaries import restore_summary
from apps.mining.models import Run, RunQuerySet
from apps.sites.models import Site
from apps.ui.links import site_url

LOG_WORDS = {"session": "session", "sessions": "sessions", "page": "page", "pages": "pages", "saw": "saw"}
BASKET_WORDS = {"session": "basket", "sessions": "baskets", "page": "item", "pages": "items", "saw": "had"}


@dataclass(frozen=True)
class Shown:
    site: Site
    run: Run
    # Kept in every link when the address names the run.
    link_query: dict[str, int]

    @property
    def slug(self) -> str:
        return self.site.slug

    @cached_property
    def results(self) -> Results:
        return results_of(self.run)

    @property
    def timed(self) -> bool:
        return self.results.statistics.calendar is not None

    @property
    def words(self) -> dict[str, str]:
        return LOG_WORDS if self.timed else BASKET_WORDS

    def url(self, view: str, /, **query: object) -> str:
        return site_url(f"dashboard:{view}", self.slug, **query, **self.link_query)

    def render(self, request: HttpRequest, template: str, status: int = 200, /, **context: Any) -> HttpResponse:
        shared = {"site": self.site, "run": self.run, "shown": self, "words": self.words}
        return render(request, f"dashboard/{template}.html", shared | context, status=status)


def run_view(view: Callable[[HttpRequest, Shown], HttpResponseBase]) -> View:
    """Passes the run named by `?run=`, or else the current one. Without results, explains why."""

    @member_view
    @require_safe
    @wraps(view)
    def with_run(request: HttpRequest, site: Site) -> HttpResponseBase:
        chosen = request.GET.get("run")
        run = find_run(site.runs.all(), chosen) if chosen else site.runs.current()
        if run and run.finished and run.session_count and not (chosen and restore_summary(run)):
            return view(request, Shown(site, run, {"run": run.id} if chosen else {}))
        return _no_results(request, site, run if chosen else site.runs.filter(is_period=False).first())

    return with_run


def _no_results(request: HttpRequest, site: Site, run: Run | None) -> HttpResponse:
    has_sessions = site.segments.filter(session_count__gt=0).exists()
    refused = None if has_sessions else site.files.exclude(error="").last()
    context = {"site": site, "run": run, "files": site.files.all(), "has_sessions": has_sessions, "refused": refused}
    return render(request, "dashboard/no_results.html", context | activity(site))


def find_run(runs: RunQuerySet, number: str) -> Run:
    if not number.isdecimal() or len(number) > 18:
        raise Http404
    return get_object_or_404(runs, id=number)
