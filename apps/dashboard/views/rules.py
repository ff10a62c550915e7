from datetime import UTC, datetime
from typing import Any

import polars as pl
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from apps.dashboard import figures
from apps.dashboard.rule_filters import COLUMNS, RuleFilters, select_rules
from apps.dashboard.rule_stories import RuleStory, find_story, related_stories
from apps.dashboard.shown import Shown, run_view
from apps.dashboard.tables import Column, Exported, Order, chosen, holding, page_of, requested_download, typed
from weblogmine.engine.patterns.columns import pages_column, pages_of
from weblogmine.engine.sessions.evidence import SampleSession
from weblogmine.engine.sessions.paths import Path

RULES_PER_PAGE = 25
ITEMSETS_PER_PAGE = 50
RELATED_RULES = 5
ROUTES = 6
SAMPLES = 3
SAMPLE_STEPS = 25

ITEMSET_COLUMNS = (
    Column("length", "Size", "How many it holds."),
    COLUMNS["count"],
    COLUMNS["support"],
)
ITEMSET_KINDS = {"": "All frequent sets", "closed": "Closed", "maximal": "Maximal"}


@run_view
def rules(request: HttpRequest, shown: Shown) -> HttpResponseBase:
    filters = RuleFilters(request.GET, shown)
    selection, columns = select_rules(shown.results, filters), filters.columns
    order = Order.requested(request, list(COLUMNS.values()), "-strength")
    exported: Exported = [
        pages_column("antecedent"),
        pages_column("consequent"),
        *(c.name for c in columns),
        "significant",
        "redundant",
    ]
    if download := requested_download(request, selection.rules, order, exported, f"{shown.slug}-rules"):
        return download
    page = page_of(request, selection.rules, order, columns, RULES_PER_PAGE)
    return shown.render(
        request,
        "rules",
        filters=filters,
        limits=[_limit(request, filters, name) for name in filters.bounds],
        selection=selection,
        order=order,
        page=page,
        stories=[RuleStory(shown, row) for row in page],
        scatter=selection.rules.height and figures.rule_scatter(shown, selection.rules),
    )


@run_view
def rule(request: HttpRequest, shown: Shown) -> HttpResponse:
    antecedent, consequent = (sorted(set(request.GET.getlist(side))) for side in ("if", "then"))
    story = find_story(shown, antecedent, consequent)
    if story is None:
        return shown.render(request, "unknown_rule", 404, antecedent=antecedent, consequent=consequent)
    return shown.render(
        request,
        "rule",
        story=story,
        related=related_stories(story, RELATED_RULES),
        table=_two_by_two(story.row, shown.run.session_count),
        measures=[(column, column.text(story.row)) for column in COLUMNS.values()],
        **_journeys(story) if shown.timed else {"samples": _samples(story, [])},
    )


@run_view
def itemsets(request: HttpRequest, shown: Shown) -> HttpResponseBase:
    found = shown.results.itemsets
    kind, search = request.GET.get("kind", ""), typed(request, "page")
    sizes = range(1, shown.run.max_length + 1)
    size = chosen(request, "length", sizes, 0)
    found = found.filter(
        pl.col("length") == size if size else pl.col("length") > 1,
        pl.col(kind) if kind and kind in ITEMSET_KINDS else True,
        holding(pl.col("pages"), search, shown.results.pages["page"]) if search else True,
    )
    order = Order.requested(request, ITEMSET_COLUMNS, "-count")
    exported: Exported = [pages_column("pages"), "count", "support", "closed", "maximal"]
    if download := requested_download(request, found, order, exported, f"{shown.slug}-itemsets"):
        return download
    page = page_of(request, found, order, ITEMSET_COLUMNS, ITEMSETS_PER_PAGE)
    rows = [(pages_of(row["pages"]), row) for row in page]
    choices = {"kinds": ITEMSET_KINDS, "kind": kind, "sizes": sizes, "size": size}
    return shown.render(request, "itemsets", page=page, rows=rows, columns=ITEMSET_COLUMNS, order=order, **choices)


def _limit(request: HttpRequest, filters: RuleFilters, name: str) -> dict[str, str]:
    """A bound on a measure, with the address that lifts it."""
    query = request.GET.copy()
    for parameter in (name, "p"):
        query.pop(parameter, None)
    return {"label": f"{filters[name].label} {filters[name].value()}", "url": f"?{query.urlencode()}"}


def _two_by_two(row: dict[str, Any], total: int) -> dict[str, list[int]]:
    """Rows with the first side, without it, and in all; in each, with the second side, without it, and in all."""
    both, first, second = row["count"], row["antecedent_count"], row["consequent_count"]
    return {
        "With A": [both, first - both, first],
        "Without A": [second - both, total - first - second + both, total - first],
        "Total": [second, total - second, total],
    }


def _journeys(story: RuleStory) -> dict[str, Any]:
    statistics, evidence = story.shown.results.statistics, story.evidence
    assert statistics.calendar
    first, second, both = (counts.tolist() for counts in evidence.trend(statistics.calendar))
    shares = {
        "B among sessions with A": _shares(both, first),
        "B among all sessions": _shares(second, statistics.trend),
    }
    found = evidence.routes(ROUTES)
    routes = [route for route in found if route.count > 1] or found[:SAMPLES]
    return {
        "count_trend": figures.session_trend(story.shown, "Sessions with A and B", both),
        "confidence_trend": figures.trend(statistics.calendar, shares, tickformat=".0%"),
        "routes": [(route, route.count / story.row["count"]) for route in routes],
        "samples": _samples(story, routes),
    }


def _shares(parts: list[int], wholes: list[int]) -> list[float | None]:
    return [part / whole if whole else None for part, whole in zip(parts, wholes, strict=True)]


def _samples(story: RuleStory, routes: list[Path]) -> list[dict[str, Any]]:
    sides = dict.fromkeys(story.antecedent, "A") | dict.fromkeys(story.consequent, "B")
    return [_sample(sample, sides, story.shown) for sample in story.evidence.samples(routes, SAMPLES)]


def _sample(sample: SampleSession, sides: dict[str, str], shown: Shown) -> dict[str, Any]:
    """A long session is cut to the steps that open it and those on the rule's pages."""
    steps = [(page, offset, sides.get(page, "")) for page, offset in sample.steps]
    kept = steps[:SAMPLE_STEPS] + [step for step in steps[SAMPLE_STEPS:] if step[2]][:SAMPLE_STEPS]
    started = datetime.fromtimestamp(sample.start, UTC).astimezone(shown.site.zone).replace(tzinfo=None)
    return {"started": started, "steps": kept, "omitted": len(steps) - len(kept)}
