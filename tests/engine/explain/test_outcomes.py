from collections import defaultdict
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency

from weblogmine.engine.errors import InputError
from weblogmine.engine.explain.evidence import weigh_splits
from weblogmine.engine.explain.outcomes import explain_column, table_cases
from weblogmine.engine.explain.rough import rough_sets
from weblogmine.engine.explain.rules import dominant_rules, predict
from weblogmine.engine.explain.tree import grow


def random_cases(seed, rows=40):
    random = np.random.default_rng(seed)
    columns = {name: random.choice(list("abc"[: 2 + seed % 2]), rows) for name in "pqrst"}
    noisy = random.random(rows) < 0.1 * (seed % 3)
    outcome = np.where(noisy, "c", np.where(columns["q"] == "a", columns["s"], "b"))
    cases, _ = table_cases(pl.DataFrame(columns | {"copy": columns["s"], "y": outcome}), "y")
    return cases, cases.codes.toarray()


def orders(rows=2000):
    random = np.random.default_rng(0)
    spent = {name: random.exponential(30, rows) * (random.random(rows) < 0.5) for name in ("books", "toys", "food")}
    profit = 0.1 * spent["toys"] + 40 * (spent["books"] > 0) + random.normal(0, 5, rows)
    return pl.DataFrame({"order": np.arange(rows) * 3, **spent, "profit": profit})


@pytest.mark.parametrize("seed", range(4))
def test_the_statistic_is_scipys_g(seed):
    cases, codes = random_cases(seed, rows=200)
    expected = []
    for column in codes.T:
        table = np.zeros((column.max() + 1, len(cases.classes)))
        np.add.at(table, (column, cases.outcomes), 1)
        expected.append(chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic)
    assert weigh_splits(cases, np.arange(200)).statistic == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_no_rule_keeps_a_condition_that_adds_no_confidence(seed):
    cases, codes = random_cases(seed)
    rules = dominant_rules(cases, grow(cases, Fraction("0.8")), Fraction("0.8"))

    def confidence(conditions, outcome):
        found = [y for row, y in zip(codes, cases.outcomes, strict=True) if all(row[a] == c for a, c in conditions)]
        return Fraction(found.count(outcome), len(found))

    assert rules
    for rule in rules:
        assert rule.confidence == confidence(rule.conditions, rule.outcome) >= Fraction("0.8")
        shorter = [set(rule.conditions) - {each} for each in rule.conditions if len(rule.conditions) > 1]
        assert all(confidence(conditions, rule.outcome) < rule.confidence for conditions in shorter)
    first = [next((r.outcome for r in rules if all(row[a] == c for a, c in r.conditions)), -1) for row in codes]
    assert predict(rules, cases).tolist() == first


@pytest.mark.parametrize("seed", range(6))
def test_rough_sets_against_their_definition(seed):
    cases, codes = random_cases(seed)
    everything = set(range(codes.shape[1]))

    def positive(attributes):
        seen = defaultdict(list)
        for row, outcome in zip(codes, cases.outcomes, strict=True):
            seen[tuple(row[sorted(attributes)])].append(outcome)
        return sum(len(outcomes) for outcomes in seen.values() if len(set(outcomes)) == 1)

    found, full = rough_sets(cases, sorted(everything)), positive(everything)
    assert found.dependency == Fraction(full, len(cases)) == Fraction(positive(found.reduct), len(cases))
    assert all(positive(set(found.reduct) - {attribute}) < full for attribute in found.reduct)
    assert found.core == [attribute for attribute in everything if positive(everything - {attribute}) < full]
    for rule in found.certain:
        assert cases.outcomes[cases.meets(rule.conditions)].tolist() == [rule.outcome] * rule.matched
    assert np.any([cases.meets(rule.conditions) for rule in found.certain], axis=0).sum() == full


def test_orders_are_explained_by_the_category_that_makes_the_profit():
    report = explain_column(orders(), "Profit")
    result = report.explanation
    assert report.left_out == ['Column "order" names its rows instead of describing them.']
    assert {condition.split()[0] for rule in result.rules for condition in rule.conditions} == {"books"}
    assert all(rule.confirmed for rule in result.rules)
    assert 500 < sum(result.estimate.actual) == sum(result.estimate.predicted) < 700
    assert sum(result.estimate.correct) > 0.99 * sum(result.estimate.actual)


def test_a_tree_that_meets_its_size_limit_says_so():
    random = np.random.default_rng(0)
    noise = pl.DataFrame({name: random.integers(0, 4, 3000) for name in "abcdefghy"})
    assert explain_column(noise, "y", dominance=Fraction(1)).explanation.cut_short
    assert not explain_column(noise, "y").explanation.cut_short


def test_nothing_is_claimed_once_the_cause_is_left_out():
    assert explain_column(orders(), "profit", ignored=["books"]).explanation.rules == []


def test_spellings_of_a_label_are_one_and_unusable_columns_are_named():
    table = pl.DataFrame(
        {
            "area": ["North", "NORTH", "North.", "North", None, "South"],
            "day": ["31/01/2024"] * 3 + ["01/02/2024"] * 3,
            "weight": ["1", "2", "about 3", "4", "5", "6"],
            "won": [True, False, True, True, False, None],
        }
    )
    cases, left_out = table_cases(table, "won")
    assert [attribute.phrases for attribute in cases.attributes] == [("area is empty", "area is North")]
    assert len(cases) == 5
    assert "dates" in left_out[0]
    assert '"about 3"' in left_out[1]


@pytest.mark.parametrize(
    ("outcome", "message"),
    [("nope", "no column"), ("same", "same in every row"), ("name", "more than 12"), ("none", "is empty")],
)
def test_an_unusable_outcome_is_refused(outcome, message):
    table = pl.DataFrame({"same": [1] * 20, "name": [f"n{n}" for n in range(20)], "none": [None] * 20})
    with pytest.raises(InputError, match=message):
        explain_column(table, outcome)
