"""Nine sessions over five pages, small enough to work by hand. The outcome is page 3."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest

from weblogmine.engine.explain.discretise import discretise_outcome, levels
from weblogmine.engine.explain.evidence import dispersion, weigh_splits
from weblogmine.engine.explain.goals import explain_goal
from weblogmine.engine.explain.outcomes import explain_column, table_cases
from weblogmine.engine.explain.rough import rough_sets
from weblogmine.engine.sessions.visits import Visits

SESSIONS = ["125", "24", "23", "124", "13", "23", "13", "1235", "123"]
TABLE = pl.DataFrame({page: [int(page in session) for session in SESSIONS] for page in "12345"})
CASES, _ = table_cases(TABLE, "3")


def explained(dominance):
    return explain_column(TABLE, "3", dominance=Fraction(dominance)).explanation


def brief(rules):
    return [(rule.conditions, rule.outcome, rule.correct, rule.matched) for rule in rules]


@pytest.mark.parametrize(
    ("values", "expected"), [([0, 2, 4, 10], [0, 1, 2, 2]), ([0.1, 0.2, 0.3], [1, 2, 2]), ([-4, np.nan, 9], [1, 3, 2])]
)
def test_inputs_are_zero_below_the_mean_or_from_the_mean_up(values, expected):
    assert levels(np.array(values, dtype=float)).tolist() == expected


def test_the_outcome_is_split_at_its_mean():
    attribute, codes = discretise_outcome(pl.Series("profit", [0, 2, 4, 10]))
    assert codes.tolist() == [0, 0, 1, 1]
    assert attribute.phrases == ("profit is below 4", "profit is 4 or more")


def test_dispersion_of_the_root_and_of_each_split():
    root = dispersion(CASES.counts())
    splits = root - weigh_splits(CASES, np.arange(9)).statistic / (2 * 9 * np.log(2))
    assert root == pytest.approx(0.918296, abs=1e-6)
    assert splits == pytest.approx([0.918296, 0.766289, 0.460190, 0.893538], abs=1e-6)
    assert dispersion(np.array([5, 5, 5])) == pytest.approx(1)


def test_rules_at_a_dominance_of_70_percent():
    assert brief(explained("0.7").rules) == [(["4 is 1"], 0, 2, 2), (["4 is 0"], 1, 6, 7)]


def test_rules_at_a_dominance_of_90_percent():
    result = explained("0.9")
    assert brief(result.rules) == [(["4 is 0", "5 is 0"], 1, 5, 5), (["4 is 1"], 0, 2, 2)]
    leaves = result.tree.children[0].children
    assert [(leaf.condition, leaf.undecided) for leaf in leaves] == [("5 is 0", False), ("5 is 1", True)]


def test_the_root_is_split_even_if_dominated():
    assert [child.condition for child in explained("0.6").tree.children] == ["4 is 0", "4 is 1"]


def test_rough_sets():
    rough = explained("0.9").rough
    assert rough_sets(CASES, range(4)).classes == 6
    assert rough.dependency == 7 / 9
    assert (rough.lower, rough.upper) == ([2, 5], [4, 7])
    assert rough.reduct == rough.core == ["4", "5"]
    assert brief(rough.certain) == [(["4 is 0", "5 is 0"], 1, 5, 5), (["4 is 1"], 0, 2, 2)]
    assert brief(rough.possible) == [(["4 is 0", "5 is 1"], 0, 1, 2), (["4 is 0", "5 is 1"], 1, 1, 2)]


def test_baskets_give_the_same_rules_as_the_table():
    result = explain_goal(Visits.from_pages(SESSIONS), "3", dominance=Fraction("0.9")).explanation
    assert brief(result.rules) == [(["does not have 4", "does not have 5"], 1, 5, 5), (["has 4"], 0, 2, 2)]
    assert (result.rough.reduct, result.rough.dependency) == (["4", "5"], 7 / 9)
