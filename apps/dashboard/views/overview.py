from typing import Any

import polars as pl
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.accounts.access import member_view
from apps.dashboard import figures
from apps.dashboard.activity import activity, newest_published
from apps.dashboard.changes import latest_changes
from apps.dashboard.forms import PeriodForm, recent_spans
from apps.dashboard.rule_stories import best_stories
from apps.dashboard.shown import Shown, run_view
from apps.dashboard.tables import search_pages, typed
from apps.dashboard.views.pages import page_bars
from apps.mining.models import Run
from apps.sites.models import Site
from apps.ui.bars import Bar

LIST_LENGTH = 9
TOP_RULES = 4
SUGGESTIONS = 12


@run_view
def overview(request: HttpRequest, shown: Shown) -> HttpResponse:
    statistics, words = shown.results.statistics, shown.words
    context: dict[str, Any] = {
        "statistics": statistics,
        "stories": best_stories(shown, TOP_RULES),
        "top_pages": _top(shown, "sessions"),
        "depths": figures.histogram(statistics.depths, words["sessions"].capitalize()),
        "changes": latest_changes(shown),
        "failed_run": _failed_since(shown),
    }
    if statistics.calendar:
        context |= {
            "trend": figures.session_trend(shown, "Sessions", statistics.trend, height=200),
            "durations": statistics.durations and figures.histogram(statistics.durations, "Sessions"),
            "entries": _top(shown, "entries"),
            "exits": _top(shown, "exits"),
            "sources": [Bar(host, count) for host, count in statistics.sources.items()],
            "period_form": PeriodForm.for_days_of(shown.run),
            "recent_spans": recent_spans(shown.site.runs.current() if shown.link_query else shown.run),
        }
    return shown.render(request, "overview", **context, **activity(shown.site))


@member_view
@require_safe
def progress(request: HttpRequest, site: Site) -> HttpResponse:
    """The work under way, as a fragment. 204 once it has ended, or a run has been published since `published`."""
    context = activity(site)
    since = request.GET.get("published")
    if not context["stages"] or (since and since != str(newest_published(site))):
        return HttpResponse(status=204)
    return render(request, "dashboard/progress.html", context | {"site": site})


@run_view
def suggest(request: HttpRequest, shown: Shown) -> HttpResponse:
    """Names for a search box: matching sections, ending in *, if it takes them, and then pages."""
    results, search = shown.results, typed(request, "q")
    names = (
        search_pages(results.pages, search).top_k(SUGGESTIONS, by="sessions").sort("sessions", descending=True)["page"]
    )
    if "sections" in request.GET:
        sections = results.sections.filter(pl.col("pages") > 1, pl.col("section") != "/").rename({"section": "page"})
        names = (search_pages(sections, search).sort("sessions", descending=True)["page"].head(4) + "*").append(names)
    return JsonResponse({"names": names.to_list()})


def _top(shown: Shown, column: str) -> list[Bar]:
    pages = shown.results.pages.select("page", count=column).filter(pl.col("count") > 0)
    ranked = pages.sort("count", descending=True, maintain_order=True)
    return page_bars(shown, ranked.head(LIST_LENGTH), shown.run.session_count)


def _failed_since(shown: Shown) -> Run | None:
    latest = shown.site.runs.filter(is_period=False).defer("segments").first()
    return latest if latest and latest.error and not shown.link_query else None
