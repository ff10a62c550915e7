from itertools import combinations

import numpy as np
import polars as pl
import pytest

from weblogmine.engine.patterns.graph import EDGES_PER_NODE, around, arrange, between_sections, strongest


def edges_of(rows):
    return pl.DataFrame(rows, schema=["source", "target", "strength"], orient="row")


def random_edges(nodes, edges):
    pairs = {(a, b) for a, b in np.random.default_rng(0).integers(0, nodes, (edges, 2)).tolist() if a != b}
    return edges_of([(f"/{a}", f"/{b}", float((a * 31 + b) % 97)) for a, b in sorted(pairs)])


def test_cliques_become_communities_that_lie_apart():
    cliques = [(f"/{group}{a}", f"/{group}{b}", 5.0) for group in "xyz" for a, b in combinations(range(6), 2)]
    nodes = arrange(edges_of([*cliques, ("/x0", "/y0", 1.0), ("/y1", "/z0", 1.0)]))
    assert nodes["community"].to_list() == [0] * 6 + [1] * 6 + [2] * 6
    points = nodes.select("x", "y").to_numpy().reshape(3, 6, 2)
    nearest = np.linalg.norm(points[:, :, None] - points.mean(axis=1), axis=3).argmin(axis=2)
    assert nearest.tolist() == [[0] * 6, [1] * 6, [2] * 6]


@pytest.mark.parametrize("size", [2, 3, 20, 200])
def test_layout_ignores_row_order_and_keeps_nodes_apart(size):
    edges = strongest(random_edges(5000, 8000), size)
    nodes = arrange(edges)
    assert nodes.equals(arrange(edges.reverse()))
    assert nodes.height <= size
    points = nodes.select("x", "y").to_numpy()
    assert ((points >= 0) & (points <= 1)).all()
    assert min(np.linalg.norm(a - b) for a, b in combinations(points, 2)) > 0.25 / size**0.5


def test_strongest_thins_a_dense_graph_but_strands_no_node():
    edges = random_edges(30, 2000)
    kept = strongest(edges, 20)
    assert len({*kept["source"], *kept["target"]}) == 20
    assert kept.height <= EDGES_PER_NODE * 20
    assert kept["strength"][0] == edges["strength"].max()


def test_around_keeps_the_strongest_neighbours():
    edges = edges_of([("a", "b", 1.0), ("c", "a", 3.0), ("a", "d", 2.0), ("c", "d", 9.0), ("d", "e", 9.0)])
    assert around(edges, "a", 3).rows() == [("c", "d", 9.0), ("c", "a", 3.0), ("a", "d", 2.0)]


def test_sections_sum_the_rules_that_cross_them():
    edges = edges_of([("a1", "b1", 1.0), ("a2", "b1", 3.0), ("a1", "a2", 9.0)])
    sections = pl.DataFrame({"page": ["a1", "a2", "b1"], "section": ["a", "a", "b"]})
    found = between_sections(edges.with_columns(confidence=pl.Series([0.1, 0.3, 0.9])), sections)
    assert found["source", "target", "strength", "rules", "confidence"].rows() == [("a", "b", 4.0, 2, 0.3)]
