"""Rough sets (Pawlak): which attributes settle the outcome, and for which rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import polars as pl

from weblogmine.engine.explain.cases import Cases, Condition
from weblogmine.engine.explain.rules import Rule

# For each outcome, rules come from this many of the largest pure classes, and as many mixed ones.
MAX_CLASSES = 100

_PURE = pl.col("outcome").min() == pl.col("outcome").max()


@dataclass(frozen=True)
class RoughSets:
    classes: int
    dependency: Fraction
    # The size of each outcome's approximations.
    lower: list[int]
    upper: list[int]
    reduct: list[int]
    core: list[int]
    certain: list[Rule]
    possible: list[Rule]


def rough_sets(cases: Cases, attributes: Sequence[int]) -> RoughSets:
    """If no row is settled the reduct is empty, and the possible rules use all of `attributes`."""
    names = [str(attribute) for attribute in attributes]
    rows = pl.DataFrame({name: cases.column(int(name)) for name in names} | {"outcome": cases.outcomes})
    table = _classes(rows.with_columns(rows=pl.lit(1, pl.Int64)), names)
    positive = _positive_size(table, names)
    reduct = names
    for name in names:
        if _positive_size(table, _without(reduct, name)) == positive:
            reduct = _without(reduct, name)
    outcomes = range(len(cases.classes))
    reduced = _classes(table, reduct or names)
    return RoughSets(
        classes=table.n_unique(names),
        dependency=Fraction(positive, len(cases)),
        lower=[int(table.filter("pure", outcome=outcome)["size"].sum()) for outcome in outcomes],
        upper=[int(table.filter(outcome=outcome)["size"].sum()) for outcome in outcomes],
        reduct=[int(name) for name in reduct],
        core=[int(name) for name in reduct if _positive_size(table, _without(names, name)) < positive],
        certain=_certain_rules(reduced, reduct or names),
        possible=_possible_rules(reduced, reduct or names),
    )


def _without(names: list[str], name: str) -> list[str]:
    return [other for other in names if other != name]


def _classes(table: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """One row for each class of indiscernible rows and outcome in it, with the class's size and purity."""
    merged = table.group_by(*names, "outcome", maintain_order=True).agg(pl.col("rows").sum())
    return merged.with_columns(size=pl.col("rows").sum().over(names), pure=_PURE.over(names))


def _positive_size(table: pl.DataFrame, names: list[str]) -> int:
    summary = [pl.col("rows").sum(), _PURE.alias("pure")]
    classes = table.group_by(names).agg(summary) if names else table.select(summary)
    return int(classes.filter("pure")["rows"].sum())


def _largest(classes: pl.DataFrame, names: list[str]) -> list[Rule]:
    ranked = classes.sort("rows", descending=True, maintain_order=True)
    largest = ranked.filter(pl.int_range(pl.len()).over("outcome") < MAX_CLASSES)
    return [
        Rule(tuple(Condition(int(name), row[name]) for name in names), row["outcome"], row["size"], row["rows"])
        for row in largest.iter_rows(named=True)
    ]


def _possible_rules(classes: pl.DataFrame, names: list[str]) -> list[Rule]:
    return _largest(classes.filter(~pl.col("pure")), names)


def _certain_rules(classes: pl.DataFrame, names: list[str]) -> list[Rule]:
    columns = {int(name): classes[name].to_numpy() for name in names}
    outcomes, sizes = classes["outcome"].to_numpy(), classes["rows"].to_numpy()
    reduced = {}
    for rule in _largest(classes.filter("pure"), names):
        misses = {condition: columns[condition.attribute] != condition.code for condition in rule.conditions}
        total, others = np.sum(list(misses.values()), axis=0, dtype=np.int8), outcomes != rule.outcome
        for condition in rule.conditions:
            if len(misses) > 1 and not (others & (total == misses[condition])).any():
                total -= misses.pop(condition)
        matched = int(sizes[total == 0].sum())
        reduced[tuple(misses)] = Rule(tuple(misses), rule.outcome, matched, matched)
    return sorted(reduced.values(), key=lambda rule: -rule.matched)
