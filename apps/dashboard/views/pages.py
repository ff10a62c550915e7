from typing import Any

import polars as pl
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from apps.dashboard import figures
from apps.dashboard.rule_stories import best_stories
from apps.dashboard.shown import Shown, run_view
from apps.dashboard.tables import Column, Order, chosen, page_of, requested_download, search_pages, typed
from apps.ui import formats
from apps.ui.bars import Bar
from apps.ui.links import page_url
from weblogmine.engine.sessions.flows import page_flow, seen_with
from weblogmine.engine.sessions.paths import frequent_paths

PAGE_SIZE = 50
LIST_LENGTH = 8
TOP_RULES = 5
TOP_PATHS = 20
PATH_STEPS = (1, 2, 3, 4, 5)

LOG_COLUMNS = (
    Column("sessions", "Sessions", "Sessions that include the page."),
    Column("share", "Share", "Its share of all sessions.", "percent"),
    Column("entries", "Entries", "Sessions that began on it."),
    Column("bounce_rate", "Bounce rate", "Of those, the share that saw nothing else.", "percent"),
    Column("exits", "Exits", "Sessions that ended on it."),
    Column("seconds", "Time spent", "The median time until the next page, where there was one.", "duration"),
)
BASKET_COLUMNS = (
    Column("sessions", "Baskets", "Baskets that include the item."),
    Column("share", "Share", "Its share of all baskets.", "percent"),
)


@run_view
def pages(request: HttpRequest, shown: Shown) -> HttpResponseBase:
    columns = LOG_COLUMNS if shown.timed else BASKET_COLUMNS
    name = Column("page", shown.words["page"].capitalize(), style="text", descending=False)
    order = Order.requested(request, [name, *columns], "-sessions")
    found = search_pages(shown.results.pages, typed(request, "q")).with_columns(
        share=pl.col("sessions") / shown.run.session_count,
        bounce_rate=(pl.col("bounces") / pl.col("entries")).fill_nan(None),
    )
    exported = ["page", *(column.name for column in columns)]
    return requested_download(request, found, order, exported, f"{shown.slug}-pages") or shown.render(
        request, "pages", page=page_of(request, found, order, columns, PAGE_SIZE), columns=[name, *columns], order=order
    )


@run_view
def page(request: HttpRequest, shown: Shown) -> HttpResponse:
    name = request.GET.get("page", "")
    found = shown.results.page(name)
    if found is None:
        return shown.render(request, "unknown_page", 404, name=name)
    return shown.render(
        request,
        "page",
        name=name,
        found=found,
        share=found["sessions"] / shown.run.session_count,
        seen_with=page_bars(shown, seen_with(shown.results.trails, found["id"]).head(LIST_LENGTH), found["sessions"]),
        stories=best_stories(shown, TOP_RULES, name),
        **_movement(shown, found) if shown.timed else {},
    )


@run_view
def paths(request: HttpRequest, shown: Shown) -> HttpResponse:
    name, backward = typed(request, "page"), request.GET.get("direction") == "back"
    steps = chosen(request, "steps", PATH_STEPS, 2)
    name = _meant(shown, name)
    start = shown.results.page(name)
    context = {"name": name, "backward": backward, "steps": steps, "step_choices": PATH_STEPS}
    if not shown.timed or (name and not start):
        return shown.render(request, "paths", **context)
    page_id = start["id"] if start else None
    found = frequent_paths(shown.results.trails, page_id, backward=backward, steps=steps, top=TOP_PATHS)
    rows = [(path, path.count / found.sessions, len(path.pages) <= steps) for path in found.commonest]
    sankey = rows and figures.path_sankey(shown, found.commonest, backward)
    return shown.render(request, "paths", **context, found=found, rows=rows, sankey=sankey)


def page_bars(shown: Shown, counts: pl.DataFrame, total: int) -> list[Bar]:
    return [
        Bar(name, count, page_url(shown.slug, name, **shown.link_query), formats.percent(count / total))
        for name, count in counts["page", "count"].rows()
    ]


def _meant(shown: Shown, search: str) -> str:
    """The page of that name, or else the most visited that matches it."""
    if not search or shown.results.page(search):
        return search
    found = search_pages(shown.results.pages, search).sort("sessions", descending=True, maintain_order=True)
    return found["page"][0] if found.height else search


def _movement(shown: Shown, found: dict[str, Any]) -> dict[str, Any]:
    trails, calendar = shown.results.trails, shown.results.statistics.calendar
    assert calendar
    flow = page_flow(trails, found["id"])
    sides = [
        _flow_side(flow.came_from, "Entered here", found["entries"]),
        _flow_side(flow.went_to, "Left the site", found["exits"]),
    ]
    daily = calendar.count(trails.starts[trails.holders(found["id"]).sessions])
    return {
        "exit_rate": found["exits"] / found["steps"],
        "sankey": figures.flow_sankey(shown, found["page"], sides),
        "came_from": page_bars(shown, flow.came_from.head(LIST_LENGTH), found["steps"]),
        "went_to": page_bars(shown, flow.went_to.head(LIST_LENGTH), found["steps"]),
        "stays": found["seconds"] is not None and figures.histogram(flow.stays, "Views"),
        "trend": figures.session_trend(shown, "Sessions", daily.tolist(), height=160),
    }


def _flow_side(counts: pl.DataFrame, outside: str, outside_count: int) -> list[tuple[str, int, bool]]:
    rest = counts.slice(LIST_LENGTH - 2)
    side = [(name, count, True) for name, count in counts.head(LIST_LENGTH - 2).rows()]
    others = (rest["page"][0], True) if rest.height == 1 else (f"{rest.height:,} other pages", False)
    side += [(others[0], int(rest["count"].sum()), others[1]), (outside, outside_count, False)]
    return [entry for entry in side if entry[1]]
