"""The part of a run's graph that a page shows."""

from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from apps.dashboard.results import Results, results_of
from apps.dashboard.tables import search_pages
from apps.mining.models import Run
from weblogmine.engine.patterns import graph

MATRIX_EDGES = 1600


@dataclass(frozen=True)
class GraphChoice:
    size: int
    focus: str = ""  # what was typed: a page, part of a name, or a section ending in *
    by_section: bool = False
    unclicked_only: bool = False
    as_matrix: bool = False


@dataclass(frozen=True)
class Graph:
    nodes: pl.DataFrame  # name, sessions, community, x and y; the most visited first
    edges: pl.DataFrame
    centre: str
    all_nodes: int
    all_edges: int


def graph_of(run: Run, choice: GraphChoice) -> Graph | None:
    return _graph(run, run.site.folder, choice)


@lru_cache(maxsize=64)
def _graph(run: Run, _folder: str, choice: GraphChoice) -> Graph | None:
    results = results_of(run)
    edges, sizes = _page_edges(results), results.pages.select("sessions", name="page")
    labels = results.pages["page"]
    if choice.by_section and not choice.focus:
        edges, sizes = graph.between_sections(edges, results.pages), results.sections.select("sessions", name="section")
        labels = results.pages["section"]
    edges = edges.with_columns(clicked=_clicked(edges, labels, results.links))
    if choice.unclicked_only:
        edges = edges.filter(~pl.col("clicked"))
    names = pl.concat([edges["source"], edges["target"]]).unique()
    kept, centre = (
        _narrowed(edges, results.pages, choice) if choice.focus else (graph.strongest(edges, choice.size), "")
    )
    if kept.is_empty():
        return None
    nodes = graph.arrange(kept).join(sizes, on="name").sort("sessions", "name", descending=[True, False])
    if choice.as_matrix:
        # A matrix has room for the edges that would clutter a network.
        kept = graph.among(edges, nodes["name"]).top_k(MATRIX_EDGES, by=["strength", "source", "target"])
    return Graph(nodes, kept, centre, len(names), edges.height)


def _narrowed(edges: pl.DataFrame, pages: pl.DataFrame, choice: GraphChoice) -> tuple[pl.DataFrame, str]:
    """Around the one page meant, or else the edges of all the pages that match."""
    named = pages.filter((pl.col("page") == choice.focus) | (pl.col("section") + "*" == choice.focus))
    matches = (named if named.height else search_pages(pages, choice.focus))["page"]
    if len(matches) == 1:
        return graph.around(edges, matches[0], choice.size), matches[0]
    touching = edges.filter(pl.col("source").is_in(matches.implode()) | pl.col("target").is_in(matches.implode()))
    return graph.strongest(touching, choice.size), ""


def _page_edges(results: Results) -> pl.DataFrame:
    """The default view's rules between two pages."""
    pairs = results.default_rules.filter(length=2)
    return pairs.select(
        "count", "confidence", "lift", "strength", source=_only_page("antecedent"), target=_only_page("consequent")
    )


def _clicked(edges: pl.DataFrame, labels: pl.Series, links: pl.DataFrame) -> pl.Series:
    """Whether a click was seen, either way, between each edge's ends. `labels` names the node of each page id."""
    nodes, ends = pl.Enum(labels.unique()), ("source", "target")
    ids = labels.cast(nodes).to_physical().cast(pl.Int64)
    seen = (ids.gather(links["source"]) * len(ids) + ids.gather(links["target"])).implode()
    source, target = (edges[end].cast(nodes).to_physical().cast(pl.Int64) for end in ends)
    return (source * len(ids) + target).is_in(seen) | (target * len(ids) + source).is_in(seen)


def _only_page(side: str) -> pl.Expr:
    return pl.col(side).str.strip_chars("\n")
