"""Plotly figures as plain dicts. static/js/charts.js themes them and escapes their text, so pass raw strings."""

from collections.abc import Mapping, Sequence
from typing import Any

Figure = dict[str, Any]

COLOURS = 8


def colour(number: int) -> str:
    """The series' colours, from 0. After the last they repeat."""
    return f"var(--chart-{number % COLOURS + 1})"


def figure(*traces: dict[str, Any], height: int = 280, **layout: Any) -> Figure:
    return {"data": list(traces), "layout": {"height": height, **layout}}


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def lines(x: Sequence[Any], series: Mapping[str, Sequence[float | None]], **layout: Any) -> Figure:
    """One line for each named series. A single series needs no legend, and is filled unless it has gaps."""
    # A value between two gaps has no line, so it needs a marker; and Plotly would fill across a gap.
    has_gaps = any(None in values for values in series.values())
    marked = len(x) <= 31 or has_gaps
    style = {"type": "scatter", "mode": "lines+markers" if marked else "lines", "x": list(x), "cliponaxis": False}
    if len(series) == 1 and not has_gaps:
        style |= {"fill": "tozeroy", "fillcolor": "var(--chart-fill)"}
    traces = [{**style, "name": name, "y": list(values)} for name, values in series.items()]
    return figure(*traces, **{"showlegend": len(series) > 1, "hovermode": "x unified", **layout})


def bars(labels: Sequence[str], series: Mapping[str, Sequence[float | None]], **layout: Any) -> Figure:
    traces = [{"type": "bar", "name": name, "x": list(labels), "y": list(values)} for name, values in series.items()]
    x_axis = {"type": "category", **layout.pop("xaxis", {})}
    return figure(*traces, **{"showlegend": len(series) > 1, "xaxis": x_axis, **layout})
