"""An evaluation's curves. Each point is a length of list."""

from typing import Any

from apps.ui.charts import COLOURS, Figure, axis, colour, figure
from weblogmine.engine.recommend.catalogue import MODELS


def curve_charts(results: list[dict[str, Any]]) -> dict[str, Figure]:
    return {
        "precision_recall": _chart(results, recall="Recall", precision="Precision"),
        "roc": _chart(results, false_positive_rate="False-positive rate", recall="True-positive rate"),
    }


def _chart(results: list[dict[str, Any]], **axes: str) -> Figure:
    (x, x_title), (y, y_title) = axes.items()
    traces = [_trace(result["model"], result["curves"][x], result["curves"][y]) for result in results]
    return figure(*traces, height=420, xaxis=axis(x_title), yaxis=axis(y_title), showlegend=True, hovermode="closest")


def _trace(model: str, x: list[float], y: list[float]) -> dict[str, Any]:
    place = list(MODELS).index(model)
    return {
        "type": "scatter",
        "mode": "lines",
        "name": MODELS[model].label,
        "x": x,
        "y": y,
        "customdata": list(range(1, len(x) + 1)),
        "line": {"color": colour(place), "dash": "solid" if place < COLOURS else "dot"},
        "hovertemplate": "Top %{customdata}: %{x:.3f}, %{y:.3f}",
    }
