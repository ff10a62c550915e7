from typing import Any

from django.http import HttpRequest, HttpResponse

from apps.dashboard import graph_figures
from apps.dashboard.graphs import Graph, GraphChoice, graph_of
from apps.dashboard.rule_stories import rule_url
from apps.dashboard.shown import Shown, run_view
from apps.dashboard.tables import chosen, typed
from apps.ui import charts

SIZES = (20, 40, 80, 160)
EDGES_LISTED = 10
COMMUNITY_NAMES_LISTED = 4


@run_view
def graph(request: HttpRequest, shown: Shown) -> HttpResponse:
    choice = GraphChoice(
        size=chosen(request, "size", SIZES, 40),
        focus=typed(request, "page"),
        by_section=request.GET.get("by") == "section",
        unclicked_only=request.GET.get("edges") == "unclicked",
        as_matrix=request.GET.get("view") == "matrix",
    )
    found = graph_of(shown.run, choice)
    drawn = _drawn(request, shown, found, choice.as_matrix) if found else {}
    return shown.render(request, "graph", choice=choice, sizes=SIZES, as_matrix=choice.as_matrix, graph=found, **drawn)


def _drawn(request: HttpRequest, shown: Shown, graph: Graph, as_matrix: bool) -> dict[str, Any]:
    of_sections = "rules" in graph.edges.columns
    edges = [edge | {"url": _edge_url(shown, edge)} for edge in graph.edges.to_dicts()]
    kept = {name: request.GET[name] for name in ("size", "by", "edges", "view") if name in request.GET}
    links = {name: shown.url("graph", **kept, page=f"{name}*" if of_sections else name) for name in graph.nodes["name"]}
    if as_matrix:
        figure = graph_figures.matrix(graph, [edge["url"] for edge in edges], shown.timed)
    else:
        figure = graph_figures.network(graph, list(links.values()), shown.words["sessions"], shown.timed)
    return {
        "figure": figure,
        "of_sections": of_sections,
        "edges": _strongest_pairs(edges),
        "communities": _communities(graph, links),
        "least_width": graph_figures.MATRIX_CELL * graph.nodes.height + 240,
    }


def _strongest_pairs(edges: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of two arrows between the same nodes, the more confident."""
    by_confidence = sorted(edges, key=lambda edge: edge["confidence"])
    pairs = {frozenset((edge["source"], edge["target"])): edge for edge in by_confidence}
    return sorted(pairs.values(), key=lambda edge: -edge["strength"])[:EDGES_LISTED]


def _communities(graph: Graph, links: dict[str, str]) -> list[dict[str, Any]]:
    members = graph.nodes.group_by("community").agg("name").sort("community").head(charts.COLOURS)
    return [
        {
            "colour": charts.colour(community),
            "names": [(name, links[name]) for name in names[:COMMUNITY_NAMES_LISTED]],
            "more": len(names[COMMUNITY_NAMES_LISTED:]),
        }
        for community, names in members.rows()
    ]


def _edge_url(shown: Shown, edge: dict[str, Any]) -> str:
    if "rules" in edge:
        return shown.url("rules", **{"if": f"{edge['source']}*", "then": f"{edge['target']}*"}, length=2)
    return rule_url(shown, [edge["source"]], [edge["target"]])
