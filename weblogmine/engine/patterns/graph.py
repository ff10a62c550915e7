"""The graph of pages, or sections, that rules join. Edges are frames of `source`, `target` and `strength`."""

import networkx as nx
import numpy as np
import polars as pl

from weblogmine.engine.patterns.graph_layout import layout

EDGES_PER_NODE = 3


def strongest(edges: pl.DataFrame, nodes: int) -> pl.DataFrame:
    """The strongest edges that keep to this many nodes, and are few enough to read."""
    ranked = _ranked(edges)
    kept = among(ranked, _nodes_by_rank(ranked).head(nodes))
    # Each node keeps its best edge, so that a dense corner does not use up the allowance.
    best = _ends(kept).unique("node", keep="first", maintain_order=True)["rank"]
    rank = pl.int_range(pl.len())
    return kept.filter(rank.is_in(best.implode()) | (rank < (EDGES_PER_NODE - 1) * nodes))


def around(edges: pl.DataFrame, centre: str, nodes: int) -> pl.DataFrame:
    """A node's strongest neighbours, with the strongest edges among them."""
    ranked = _ranked(edges)
    touches = (pl.col("source") == centre) | (pl.col("target") == centre)
    neighbours = _nodes_by_rank(ranked.filter(touches)).head(nodes)
    kept = among(ranked, neighbours)
    return kept.filter(touches | ((~touches).cum_sum() <= len(neighbours)))


def between_sections(edges: pl.DataFrame, sections: pl.DataFrame) -> pl.DataFrame:
    """One edge for each ordered pair of sections: its strongest rule, with the strength and number of them all."""
    section = {end: pl.col(end).replace_strict(sections["page"], sections["section"]) for end in ("source", "target")}
    crossing = _ranked(edges).with_columns(**section)
    return (
        crossing.filter(pl.col("source") != pl.col("target"))
        .group_by("source", "target", maintain_order=True)
        .agg(pl.exclude("strength").first(), pl.col("strength").sum(), rules=pl.len())
    )


def arrange(edges: pl.DataFrame) -> pl.DataFrame:
    """Each node's `name`, `community` (0 is the largest), and `x` and `y` in 0..1. Row order makes no difference."""
    names = pl.concat([edges["source"], edges["target"]]).unique().sort()
    source, target = (edges[end].cast(pl.Enum(names)).to_physical().to_numpy() for end in ("source", "target"))
    weights = np.zeros((len(names), len(names)))
    weights[source, target] = edges["strength"].clip(lower_bound=1e-9).to_numpy()
    weights += weights.T
    groups = nx.community.louvain_communities(nx.from_numpy_array(weights), seed=0)
    communities = np.empty(len(names), dtype=np.int64)
    for number, members in enumerate(sorted(groups, key=lambda members: (-len(members), min(members)))):
        communities[list(members)] = number
    x, y = layout(weights > 0, communities).T
    return pl.DataFrame({"name": names, "community": communities, "x": x, "y": y})


def _ranked(edges: pl.DataFrame) -> pl.DataFrame:
    return edges.sort("strength", "source", "target", descending=[True, False, False])


def _ends(ranked: pl.DataFrame) -> pl.DataFrame:
    ends = [ranked.select(rank=pl.int_range(pl.len()), node=end) for end in ("source", "target")]
    return pl.concat(ends).sort("rank", maintain_order=True)


def _nodes_by_rank(ranked: pl.DataFrame) -> pl.Series:
    return _ends(ranked)["node"].unique(maintain_order=True)


def among(edges: pl.DataFrame, nodes: pl.Series) -> pl.DataFrame:
    return edges.filter(pl.col("source").is_in(nodes.implode()) & pl.col("target").is_in(nodes.implode()))
