"""The graph as a network and as a matrix. static/js/graph.js places the network's labels."""

from typing import Any

import polars as pl

from apps.dashboard.graphs import Graph
from apps.ui import charts, formats
from apps.ui.charts import Figure

EDGE_WIDTHS = (0.8, 1.6, 2.8)
# A label that does not fit is tried again shorter.
LABEL_LENGTHS = (30, 22, 16)
ROOMY_NODES, ROOMY_LABEL_LENGTH = 20, 48
MATRIX_LABEL_LENGTH = 28
MATRIX_CELL = 18

_HIDDEN_AXIS = {"visible": False, "fixedrange": False, "range": [-0.04, 1.04]}
_HOVER = "%{text}<extra></extra>"


def network(graph: Graph, links: list[str], noun: str, timed: bool) -> Figure:
    largest = 34 if graph.nodes.height <= 60 else 24
    share = pl.col("sessions") / pl.col("sessions").max()
    nodes = graph.nodes.with_columns(size=(9 + (largest - 9) * share.sqrt()).round(1))
    names = nodes["name"].to_list()
    lengths = (ROOMY_LABEL_LENGTH, *LABEL_LENGTHS) if nodes.height <= ROOMY_NODES else LABEL_LENGTHS
    node_trace = {
        "type": "scatter",
        "mode": "markers",
        "name": "nodes",
        "x": nodes["x"].to_list(),
        "y": nodes["y"].to_list(),
        "text": [f"{name}\n{formats.count(count)} {noun}" for name, count in nodes["name", "sessions"].rows()],
        "hovertemplate": _HOVER,
        "links": links,
        "meta": {
            "labels": [[formats.shortened(name, length) for length in lengths] for name in names],
            "centre": nodes["name"].index_of(graph.centre),
        },
        "marker": {
            "size": nodes["size"].to_list(),
            "color": [charts.colour(community) for community in nodes["community"]],
            "opacity": 1,
            "line": {
                "width": 2,
                "color": ["var(--text)" if name == graph.centre else "var(--surface)" for name in names],
            },
        },
    }
    places = {name: (x, y, size) for name, x, y, size in nodes["name", "x", "y", "size"].rows()}
    classed = graph.edges.with_columns(
        width=(pl.col("strength").rank("max") - 0.5) * len(EDGE_WIDTHS) // pl.len(), flagged=~pl.col("clicked") & timed
    )
    groups = classed.sort("flagged", "width").group_by("flagged", "width", maintain_order=True)
    pairs = set(graph.edges["source", "target"].rows())
    edge_traces = [
        _edge_trace(edges, places, pairs, flagged, EDGE_WIDTHS[int(width)]) for (flagged, width), edges in groups
    ]
    height = 380 if nodes.height <= 12 else 620 if nodes.height <= 60 else 760
    layout = {"xaxis": _HIDDEN_AXIS, "yaxis": _HIDDEN_AXIS, "dragmode": "pan", "hovermode": "closest"}
    return charts.figure(*edge_traces, node_trace, height=height, **layout)


def matrix(graph: Graph, links: list[str], timed: bool) -> Figure:
    """A row for each rule's first side and a column for its second, with communities together."""
    names = graph.nodes.sort("community", maintain_order=True)["name"].to_list()
    place = {name: number for number, name in enumerate(names)}
    edges = graph.edges.to_dicts()
    flagged = [timed and not edge["clicked"] for edge in edges]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": [place[edge["target"]] for edge in edges],
        "y": [place[edge["source"]] for edge in edges],
        "text": [_edge_text(edge) for edge in edges],
        "hovertemplate": _HOVER,
        "links": links,
        "marker": {
            "symbol": ["diamond" if flag else "square" for flag in flagged],
            "size": [4 + (MATRIX_CELL - 7) * edge["confidence"] ** 0.5 for edge in edges],
            "color": ["var(--chart-flag)" if flag else "var(--chart-1)" for flag in flagged],
            "opacity": 1,
            "line": {"width": 0},
        },
    }
    labels = [formats.shortened(name, MATRIX_LABEL_LENGTH) for name in names]
    axis = {"tickvals": list(range(len(names))), "ticktext": labels, "showgrid": True, "tickfont": {"size": 11}}
    return charts.figure(
        trace,
        height=MATRIX_CELL * len(names) + 220,
        xaxis=charts.axis("Then", **axis, side="top", tickangle=-90, range=[-0.7, len(names) - 0.3]),
        yaxis=charts.axis("If", **axis, range=[len(names) - 0.3, -0.7]),
        hovermode="closest",
    )


def _edge_trace(
    edges: pl.DataFrame, places: dict[str, tuple], pairs: set[tuple], flagged: bool, width: float
) -> dict[str, Any]:
    """Each edge is three points: its start, its end with the arrowhead, and a gap."""
    ends = []
    for source, target in edges["source", "target"].rows():
        start, end = places[source], places[target]
        # Opposite arrows take half of the line each.
        ends.append((((start[0] + end[0]) / 2, (start[1] + end[1]) / 2) if (target, source) in pairs else start, end))
    colour = "var(--chart-flag)" if flagged else "var(--chart-edge)"
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [value for start, end in ends for value in (start[0], end[0], None)],
        "y": [value for start, end in ends for value in (start[1], end[1], None)],
        "hoverinfo": "skip",
        "line": {"width": width, "color": colour, "dash": "5px,4px" if flagged else "solid"},
        "marker": {
            "symbol": "arrow",
            "angleref": "previous",
            "size": [0, 7 + 1.8 * width, 0] * len(ends),
            "standoff": [value for _, end in ends for value in (0, end[2] / 2, 0)],
            "color": colour,
            "opacity": 1,
            "line": {"width": 0},
        },
    }


def _edge_text(edge: dict[str, Any]) -> str:
    figures = f"confidence {formats.percent(edge['confidence'])}, lift {formats.ratio(edge['lift'])}"
    rules = f"{edge['rules']} rules; the strongest has " if "rules" in edge else ""
    return f"{edge['source']}\n→ {edge['target']}\n{rules}{figures}"
