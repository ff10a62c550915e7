"""From a tree's leaves to pruned, ordered rules, and how these fare on rows that the tree never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.explain.cases import Cases, Condition, Rows
from weblogmine.engine.explain.evidence import MIN_ODDS_RATIO, chance_of_excess, odds_ratio
from weblogmine.engine.explain.tree import Node

MIN_SUPPORT = 2
PRUNING_LEVEL = 0.001
CONFIRMING_LEVEL = 0.05
ABSTAIN = -1

# Whether, among the rows that meet a rule's other conditions, the chosen ones have more of the outcome.
Helps = Callable[[Cases, Rows, NDArray[np.bool_], int], bool]


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    outcome: int
    matched: int
    correct: int

    @property
    def confidence(self) -> Fraction:
        return Fraction(self.correct, self.matched or 1)


def measure(cases: Cases, conditions: tuple[Condition, ...], outcome: int) -> Rule:
    counts = cases.counts(cases.meets(conditions))
    return Rule(conditions, outcome, int(counts.sum()), int(counts[outcome]))


def dominant_rules(cases: Cases, tree: Node, dominance: Fraction) -> list[Rule]:
    """A rule for each leaf in which one class reaches the dominance, the most confident first."""
    leaves = [leaf for leaf in _leaves(tree) if leaf.dominated(dominance)]
    rules = [_prune(cases, leaf.path, int(leaf.counts.argmax()), _raises_confidence) for leaf in leaves]
    kept = [rule for rule in _distinct(rules) if rule.correct >= MIN_SUPPORT and rule.confidence >= dominance]
    return sorted(kept, key=lambda rule: (-rule.confidence, -rule.correct, len(rule.conditions)))


def telling_rules(cases: Cases, tree: Node) -> list[Rule]:
    """A rule for each leaf that favours a class, however rare, the greatest lift first."""
    chances, shares = cases.chances(), tree.counts / len(cases)
    helps = partial(_is_significant, level=PRUNING_LEVEL)
    rules = []
    for leaf in _leaves(tree):
        size = leaf.counts.sum()
        expected = np.maximum(cases.meets(leaf.path) @ chances, shares * size)
        ratios = np.where(leaf.counts >= MIN_SUPPORT, odds_ratio(leaf.counts, expected, size), 0)
        if ratios.max() >= MIN_ODDS_RATIO:
            rules.append(_prune(cases, leaf.path, int(ratios.argmax()), helps))
    kept = [rule for rule in _distinct(rules) if _first_idle(cases, rule.conditions, rule.outcome, helps) is None]
    return sorted(kept, key=lambda rule: (-rule.confidence / shares[rule.outcome], -rule.correct))


def is_confirmed(rule: Rule, held_out: Cases) -> bool:
    """Every condition must earn its place again, so a real cause cannot carry a chance one."""
    helps = partial(_is_significant, level=CONFIRMING_LEVEL)
    return _first_idle(held_out, rule.conditions, rule.outcome, helps) is None


def predict(rules: Sequence[Rule], cases: Cases) -> NDArray[np.int8]:
    """The outcome of the first rule that each row meets, or ABSTAIN."""
    predictions = np.full(len(cases), ABSTAIN, dtype=np.int8)
    for rule in reversed(rules):
        predictions[cases.meets(rule.conditions)] = rule.outcome
    return predictions


def _leaves(tree: Node) -> Iterator[Node]:
    return (node for node in tree.walk() if node.path and not node.children)


def _distinct(rules: list[Rule]) -> list[Rule]:
    return list({(frozenset(rule.conditions), rule.outcome): rule for rule in rules}.values())


def _prune(cases: Cases, conditions: tuple[Condition, ...], outcome: int, helps: Helps) -> Rule:
    while len(conditions) > 1 and (idle := _first_idle(cases, conditions, outcome, helps)) is not None:
        conditions = conditions[:idle] + conditions[idle + 1 :]
    return measure(cases, conditions, outcome)


def _first_idle(cases: Cases, conditions: tuple[Condition, ...], outcome: int, helps: Helps) -> int | None:
    misses = [~cases.meets([condition]) for condition in conditions]
    total = np.sum(misses, axis=0, dtype=np.int8)
    for place, missed in enumerate(misses):
        rows = np.flatnonzero(total == missed)
        if not helps(cases, rows, ~missed[rows], outcome):
            return place
    return None


def _raises_confidence(cases: Cases, rows: Rows, chosen: NDArray[np.bool_], outcome: int) -> bool:
    hits = cases.outcomes[rows] == outcome
    return int(hits[chosen].sum()) * len(rows) > int(hits.sum()) * int(chosen.sum())


def _is_significant(cases: Cases, rows: Rows, chosen: NDArray[np.bool_], outcome: int, *, level: float) -> bool:
    return chance_of_excess(cases, rows, chosen, outcome) < level
