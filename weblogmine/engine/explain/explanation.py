"""The whole analysis of a decision table, in words and plain numbers that can be stored as JSON."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.explain.cases import Cases, Condition
from weblogmine.engine.explain.evidence import dispersion, weigh_splits
from weblogmine.engine.explain.rough import rough_sets
from weblogmine.engine.explain.rules import Rule, dominant_rules, is_confirmed, measure, predict, telling_rules
from weblogmine.engine.explain.tree import Node, grow

HELD_OUT_SHARE = 0.3
MIN_ROWS_TO_HOLD_OUT = 50
MAX_ROUGH_ATTRIBUTES = 24
MAX_ROUGH_FLAGS = 8


@dataclass(frozen=True)
class Branch:
    condition: str
    counts: list[int]
    dispersion: float | None
    undecided: bool  # "not enough evidence"
    children: list["Branch"]


@dataclass(frozen=True)
class Statement:
    conditions: list[str]
    outcome: int
    matched: int
    correct: int


@dataclass(frozen=True)
class Finding(Statement):
    held_out_matched: int
    held_out_correct: int
    # How many of the held-out matches would be correct by their bands alone.
    held_out_expected: float
    confirmed: bool


@dataclass(frozen=True)
class Estimate:
    """Held-out rows by class: how many there are, how many the rules name, and how many they name rightly."""

    actual: list[int]
    predicted: list[int]
    correct: list[int]


@dataclass(frozen=True)
class RoughView:
    attributes: list[str]
    reduct: list[str]
    core: list[str]
    dependency: float
    lower: list[int]
    upper: list[int]
    certain: list[Statement]
    possible: list[Statement]


@dataclass(frozen=True)
class Explanation:
    classes: list[str]
    counts: list[int]
    tree: Branch
    cut_short: bool
    rules: list[Finding]
    estimate: Estimate
    rough: RoughView | None


def explain(cases: Cases, groups: NDArray[np.int64], dominance: Fraction | None = None) -> Explanation:
    """Rows of one group, such as a visitor's sessions, are held out together."""
    if dominance is not None:
        cases = replace(cases, bands=np.zeros_like(cases.bands))
    hidden = _held_out(groups)
    training, held_out = cases.take(np.flatnonzero(~hidden)), cases.take(np.flatnonzero(hidden))
    tree = grow(training, dominance)
    rules = telling_rules(training, tree) if dominance is None else dominant_rules(training, tree, dominance)
    return Explanation(
        classes=list(cases.classes),
        counts=cases.counts().tolist(),
        tree=_branch(cases, tree, dominance),
        cut_short=any(node.cut_short for node in tree.walk()),
        rules=[_finding(rule, held_out) for rule in rules],
        estimate=_estimate(rules, held_out),
        rough=_rough_view(cases, _rough_attributes(cases, tree)),
    )


def _held_out(groups: NDArray[np.int64]) -> NDArray[np.bool_]:
    """By a hash of the group, so that a row stays on its side as the data grows."""
    mixed = groups.astype(np.uint64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(multiplier)
    hidden = mixed > np.uint64((1 - HELD_OUT_SHARE) * 2**64)
    return hidden & (len(groups) >= MIN_ROWS_TO_HOLD_OUT and not hidden.all())


def _branch(cases: Cases, node: Node, dominance: Fraction | None) -> Branch:
    return Branch(
        condition=cases.phrase(node.path[-1]) if node.path else "",
        counts=node.counts.tolist(),
        dispersion=dispersion(node.counts) if node.counts.any() else None,
        undecided=not node.children and not node.dominated(dominance or Fraction(0)),
        children=[_branch(cases, child, dominance) for child in node.children],
    )


def _finding(rule: Rule, held_out: Cases) -> Finding:
    tried = measure(held_out, rule.conditions, rule.outcome)
    return Finding(
        conditions=[held_out.phrase(condition) for condition in rule.conditions],
        outcome=rule.outcome,
        matched=rule.matched,
        correct=rule.correct,
        held_out_matched=tried.matched,
        held_out_correct=tried.correct,
        held_out_expected=float(held_out.chances()[held_out.meets(rule.conditions), rule.outcome].sum()),
        confirmed=is_confirmed(rule, held_out),
    )


def _estimate(rules: list[Rule], held_out: Cases) -> Estimate:
    predictions = predict(rules, held_out)
    return Estimate(
        actual=held_out.counts().tolist(),
        predicted=[int((predictions == outcome).sum()) for outcome in range(len(held_out.classes))],
        correct=held_out.counts(predictions == held_out.outcomes).tolist(),
    )


def _rough_attributes(cases: Cases, tree: Node) -> list[int]:
    """Given thousands of pages nearly every session is unique, and so "certain". Of flags, take only the tree's."""
    if len(cases.attributes) <= MAX_ROUGH_FLAGS:
        return list(range(len(cases.attributes)))
    if not any(attribute.is_flag for attribute in cases.attributes):
        strength = weigh_splits(cases, np.arange(len(cases))).statistic
        return sorted(np.argsort(-strength, kind="stable")[:MAX_ROUGH_ATTRIBUTES].tolist())
    nodes = sorted((node for node in tree.walk() if node.path), key=lambda node: len(node.path))
    return sorted(list(dict.fromkeys(node.path[-1].attribute for node in nodes))[:MAX_ROUGH_FLAGS])


def _rough_view(cases: Cases, attributes: list[int]) -> RoughView | None:
    if not attributes:
        return None
    found = rough_sets(cases, attributes)
    names = {attribute: cases.attributes[attribute].name for attribute in attributes}
    return RoughView(
        attributes=list(names.values()),
        reduct=[names[attribute] for attribute in found.reduct],
        core=[names[attribute] for attribute in found.core],
        dependency=float(found.dependency),
        lower=found.lower,
        upper=found.upper,
        certain=[_statement(rule, [*map(cases.phrase, rule.conditions)]) for rule in found.certain],
        possible=[_statement(rule, _in_brief(cases, rule.conditions)) for rule in found.possible],
    )


def _statement(rule: Rule, conditions: list[str]) -> Statement:
    return Statement(conditions, rule.outcome, rule.matched, rule.correct)


def _in_brief(cases: Cases, conditions: tuple[Condition, ...]) -> list[str]:
    """A possible rule names every attribute, and most flags are off."""
    said = [cases.phrase(each) for each in conditions if each.code or not cases.attributes[each.attribute].is_flag]
    if len(conditions) - len(said) <= 2:
        return [*map(cases.phrase, conditions)]
    return [*said, "none of the other attributes" if said else "none of the attributes"]
