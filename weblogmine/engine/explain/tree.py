"""The decision tree. It splits while a split is significant or, given a dominance, until each leaf reaches that."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.explain.cases import Cases, Condition, Rows
from weblogmine.engine.explain.evidence import chance_of_excess, weigh_splits

SPLIT_LEVEL = 0.01
MAX_SPLITS = 20
MAX_NODES = 400
MAX_DEPTH = 24
FEW_PARTS = 3


@dataclass(eq=False)
class Node:
    path: tuple[Condition, ...]
    counts: NDArray[np.int64]
    children: list["Node"] = field(default_factory=list)
    # It would have been split, but for the limits on the tree's size.
    cut_short: bool = False

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def dominated(self, dominance: Fraction) -> bool:
        return bool(self.counts.any()) and int(self.counts.max()) >= dominance * int(self.counts.sum())


def grow(cases: Cases, dominance: Fraction | None = None) -> Node:
    """The strongest split is made first, so a tree that meets the limits keeps what matters most."""
    waiting: list[tuple[float, int, int, Node, Rows]] = []
    order = count()

    def examine(path: tuple[Condition, ...], rows: Rows) -> Node:
        node = Node(path, cases.counts(rows))
        if split := _best_split(cases, node, rows, dominance):
            node.cut_short = True
            if len(path) < MAX_DEPTH:
                heapq.heappush(waiting, (-split[1], next(order), split[0], node, rows))
        return node

    root = examine((), np.arange(len(cases)))
    for _ in range(MAX_SPLITS if dominance is None else MAX_NODES):
        if not waiting or len(list(root.walk())) >= MAX_NODES:
            break
        *_rank, attribute, node, rows = heapq.heappop(waiting)
        codes = cases.column(attribute)[rows]
        node.cut_short = False
        node.children = [
            examine((*node.path, Condition(attribute, code)), rows[codes == code])
            for code in range(len(cases.attributes[attribute].phrases))
        ]
    return root


def _best_split(cases: Cases, node: Node, rows: Rows, dominance: Fraction | None) -> tuple[int, float] | None:
    if not len(rows) or not cases.attributes or (dominance is not None and node.path and node.dominated(dominance)):
        return None
    splits = weigh_splits(cases, rows)
    if dominance is None:
        # Akaike's penalty, or attributes with many values would be favoured.
        allowed, scores = splits.significant(SPLIT_LEVEL), splits.statistic - 2 * splits.freedom
    else:
        allowed, scores = splits.varies, splits.statistic
    ranked = sorted(np.flatnonzero(allowed).tolist(), key=lambda attribute: -scores[attribute])
    for attribute in ranked:
        if dominance is not None or not _rests_on_parts(cases, rows, attribute, ranked):
            return attribute, float(scores[attribute])
    return None


def _rests_on_parts(cases: Cases, rows: Rows, whole: int, ranked: list[int]) -> bool:
    """A section that tells nothing without its few best pages would only hide which pages they are."""
    parts = [part for part in ranked if cases.attributes[part].part_of == cases.attributes[whole].name][:FEW_PARTS]
    if not parts:
        return False
    rest = rows[cases.meets([Condition(part, 0) for part in parts])[rows]]
    inside = cases.column(whole)[rest] == 1
    return all(chance_of_excess(cases, rest, inside, outcome) >= SPLIT_LEVEL for outcome in range(len(cases.classes)))
