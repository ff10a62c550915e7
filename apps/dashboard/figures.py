"""The dashboard's charts, apart from the graph."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import polars as pl

from apps.dashboard.rule_stories import rule_url
from apps.dashboard.shown import Shown
from apps.ui import charts, formats
from apps.ui.charts import Figure
from apps.ui.links import page_url
from weblogmine.engine.patterns.columns import pages_of
from weblogmine.engine.sessions.paths import Path
from weblogmine.engine.sessions.trends import Calendar

SCATTER_GRID = (40, 16)
FEW_SESSIONS = 6
FLOW_LABEL_LENGTH = 44
PATH_LABEL_LENGTH = 28

_TIME_FORMATS = {"hour": "%-d %b, %H:%M", "day": "%a %-d %b %Y", "month": "%B %Y"}


def trend(calendar: Calendar, series: Mapping[str, Sequence[float | None]], height: int = 220, **y: Any) -> Figure:
    x_axis: dict[str, Any] = {"type": "date", "hoverformat": _TIME_FORMATS[calendar.unit], "nticks": 8, "tickangle": 0}
    if calendar.unit == "hour":
        x_axis["tickformat"] = "%H:%M" if calendar.labels[0][:10] == calendar.labels[-1][:10] else "%a %H:%M"
    if calendar.unit == "day":
        x_axis["tickformat"] = "%-d %b" if len(calendar.labels) < 300 else "%b %Y"
        if len(calendar.labels) <= 5:
            x_axis["dtick"] = 86_400_000
    counts = [count or 0 for counts in series.values() for count in counts]
    # A line through a few scattered sessions is all spikes.
    draw = charts.bars if not y and max(counts) < FEW_SESSIONS else charts.lines
    # The margin leaves room for the last day's label.
    layout = {"xaxis": x_axis, "yaxis": y or _count_axis(counts), "margin": {"r": 24}}
    return draw(calendar.labels, series, height=height, **layout)


def session_trend(shown: Shown, name: str, counts: Sequence[int], height: int = 220) -> Figure:
    """A day or month with no log is a gap. One whose log has no such session is 0."""
    calendar = shown.results.statistics.calendar
    assert calendar
    width = len("2000-01" if calendar.unit == "month" else "2000-01-01")
    logged = {segment["day"][:width] for segment in shown.run.segments}
    periods = zip(calendar.labels, counts, strict=True)
    known = [count if count or label[:width] in logged else None for label, count in periods]
    return trend(calendar, {name: known}, height)


def _count_axis(counts: Iterable[float]) -> dict[str, Any]:
    """Never a tick at half a session."""
    return {"dtick": 1} if max(counts) < FEW_SESSIONS else {"nticks": 6}


def histogram(bands: dict[str, int], name: str) -> Figure:
    return charts.bars(
        list(bands), {name: list(bands.values())}, height=190, bargap=0.25, yaxis=_count_axis(bands.values())
    )


def rule_scatter(shown: Shown, rules: pl.DataFrame) -> Figure:
    """Where rules crowd, the strongest in each cell of a grid stands for the rest."""
    columns, rows = SCATTER_GRID
    spread = pl.col("support").log()
    cell = ((spread - spread.min()) / (spread.max() - spread.min() + 1e-9) * columns).floor() * (rows + 1)
    cells = rules.select("strength", cell=cell + (pl.col("confidence") * rows).floor()).with_row_index()
    if rules.height > columns * rows:
        cells = cells.group_by("cell").agg(pl.col("index").get(pl.col("strength").arg_max()))
    points = rules["antecedent", "consequent", "support", "confidence", "lift"][cells["index"].sort()]
    sides = [(pages_of(first), pages_of(second)) for first, second in points["antecedent", "consequent"].rows()]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": points["support"].to_list(),
        "y": points["confidence"].to_list(),
        "text": [
            "\n→ ".join(" + ".join(formats.shortened(page, 40) for page in side) for side in rule) for rule in sides
        ],
        "links": [rule_url(shown, *rule) for rule in sides],
        "marker": {"size": 7, "opacity": 0.8, **_lift_colours(points["lift"])},
        "customdata": [formats.ratio(lift) for lift in points["lift"]],
        "hovertemplate": "%{text}<br>support %{x:.2~%}, confidence %{y:.0%}, lift %{customdata}<extra></extra>",
    }
    x_axis = charts.axis(
        "Support", type="log", tickformat=".2~p", tickvals=_support_ticks(points["support"]), fixedrange=False
    )
    y_axis = charts.axis("Confidence", tickformat=".0%", range=[0, 1.06], fixedrange=False)
    return charts.figure(trace, height=200, xaxis=x_axis, yaxis=y_axis, dragmode="select", hovermode="closest")


def _lift_colours(lifts: pl.Series) -> dict[str, Any]:
    """On a log scale, from no connection to the highest lift."""
    highest = math.ceil(max(2, *lifts))
    title = {"text": "Lift", "side": "right", "font": {"size": 12}}
    scale = {"tickvals": [0, math.log(highest)], "ticktext": ["1×", f"{highest:,.0f}×"]}
    return {
        "color": lifts.log().round(2).to_list(),
        "cmin": 0,
        "cmax": math.log(highest),
        "colorscale": [[0, "var(--chart-edge)"], [0.5, "var(--chart-1)"], [1, "var(--chart-3)"]],
        "colorbar": {"title": title, "thickness": 8, "outlinewidth": 0, "xpad": 4, "ypad": 0, **scale},
    }


def _support_ticks(supports: pl.Series) -> list[float]:
    """Round values within the range, or else its ends. Plotly's own ticks crowd on a narrow log axis."""
    low, high = min(supports), max(supports)
    steps = (1,) if high > 100 * low else (1, 2, 5)
    ticks = [tick for power in range(-9, 1) for step in steps if low <= (tick := step * 10.0**power) <= high]
    return ticks if len(ticks) > 1 else [low, high]


def flow_sankey(shown: Shown, page: str, sides: Sequence[Sequence[tuple[str, int, bool]]]) -> Figure:
    """`sides` has what came before and what came after: a label, a count, and whether the label is a page."""
    nodes = [(page, True), *((label, is_page) for side in sides for label, _, is_page in side)]
    before, after = ([count for _, count, _ in side] for side in sides)
    links = {(1 + place, 0): count for place, count in enumerate(before)}
    links |= {(0, 1 + len(before) + place): count for place, count in enumerate(after)}
    figure = _sankey(shown, nodes, links, height=max(220, 38 * max(len(before), len(after))))
    labels = [
        f"{formats.shortened(label, FLOW_LABEL_LENGTH)} · {count:,}" for side in sides for label, count, _ in side
    ]
    figure["data"][0]["node"]["label"] = ["This page", *labels]
    return figure


def path_sankey(shown: Shown, paths: Sequence[Path], backward: bool) -> Figure:
    """A node is a page at a number of steps from the starting point."""
    places: dict[tuple[int, str], int] = {}
    links: dict[tuple[int, int], float] = {}
    for path in paths:
        steps = enumerate(path.pages, start=-len(path.pages) if backward else 0)
        for link in pairwise([places.setdefault(step, len(places)) for step in steps]):
            links[link] = links.get(link, 0) + path.count
    depths = [depth for depth, _ in places]
    # Plotly labels the last column on its left, over the labels before it. An unseen node keeps that column empty.
    unseen = {(node, len(places)): 0.001 for node, depth in enumerate(depths) if depth == max(depths)}
    nodes = [*((page, True) for _, page in places), ("", False)]
    figure = _sankey(shown, nodes, links | unseen, max(220, 38 * max(map(depths.count, set(depths)))))
    trace = figure["data"][0]
    trace["node"]["align"] = "right" if backward else "left"
    trace["node"]["color"][-1] = "rgba(0,0,0,0)"
    trace["link"]["color"] = ["var(--chart-fill)"] * len(links) + ["rgba(0,0,0,0)"] * len(unseen)
    return figure


def _sankey(
    shown: Shown, nodes: Sequence[tuple[str, bool]], links: Mapping[tuple[int, int], float], height: int
) -> Figure:
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "textfont": {"color": "var(--text)", "shadow": "none"},
        "links": [page_url(shown.slug, name, **shown.link_query) if is_page else "" for name, is_page in nodes],
        "node": {
            "label": [formats.shortened(name, PATH_LABEL_LENGTH) for name, _ in nodes],
            "customdata": [name for name, _ in nodes],
            "color": ["var(--chart-1)" if is_page else "var(--line-strong)" for _, is_page in nodes],
            "pad": 16,
            "thickness": 10,
            "line": {"width": 0},
            "hovertemplate": "%{customdata}<br>%{value}<extra></extra>",
        },
        "link": {
            "source": [source for source, _ in links],
            "target": [target for _, target in links],
            "value": list(links.values()),
            "color": "var(--chart-fill)",
            "hovertemplate": "%{source.customdata}<br>→ %{target.customdata}<br>%{value}<extra></extra>",
        },
    }
    return charts.figure(trace, height=height, margin={"l": 2, "r": 2, "t": 10, "b": 10})
