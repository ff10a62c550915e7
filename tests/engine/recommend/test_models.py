from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm, poisson

from weblogmine.engine.recommend import rules
from weblogmine.engine.recommend.archive import from_bytes, to_bytes
from weblogmine.engine.recommend.base import NO_PAGE, Options, best_pages
from weblogmine.engine.recommend.catalogue import MODELS, model_class
from weblogmine.engine.recommend.histories import Histories

D9 = ["125", "24", "23", "124", "13", "23", "13", "1235", "123"]


def pages(*sessions, catalogue=5):
    return Histories.of([[int(page) - 1 for page in session] for session in sessions], catalogue)


def fit(name, train, **options):
    return model_class(name).fit(train, Options(**options))


def from_dense(table, rated=False):
    histories = Histories.of([np.flatnonzero(row) for row in table], table.shape[1])
    return Histories(
        histories.bounds, histories.pages, table[table > 0].astype(np.float32), table.shape[1], rated=rated
    )


def random_table(rated, rows=60, columns=9, seed=0):
    random = np.random.default_rng(seed)
    held = random.random((rows, columns)) < np.linspace(0.15, 0.6, columns)
    held[np.arange(rows), random.integers(columns, size=rows)] = True
    return held * (random.uniform(0.1, 1, held.shape).astype(np.float32) if rated else 1.0)


@pytest.mark.parametrize(
    ("name", "catalogue", "expected"),
    [
        ("ar", 5, [1, 0.666667, 0]),
        ("sir", 5, [0.358820, 0.215549, 0]),
        ("sir-improved", 5, [0.358820, 0.215549, 0]),
        ("iir", 5, [0.943808, 0.591269, 0.111586]),
        ("ibcf", 5, [0.730159, 0.642857, 0.142857]),
        ("ubcf", 5, [1.166667, 0.5, 0]),
        ("uir", 20, [1, 0.432026, 0]),
        ("uir", 5, [0, 0, 0]),
        ("popular", 5, [7, 6, 2]),
    ],
)
def test_worked_scores(name, catalogue, expected):
    model = fit(name, pages(*D9, catalogue=catalogue), min_count=2, near_visitors=2)
    assert model.score(pages("15", catalogue=catalogue))[0, 1:4] == pytest.approx(expected, abs=1e-6)


def test_worked_raw_item_scores():
    raw = pages("15").matrix @ fit("iir", pages(*D9)).weights
    assert raw.toarray()[0, 1:4] == pytest.approx([0.459241, 0.287701, 0.054296], abs=1e-6)


def test_worked_neighbours():
    near = fit("uir", pages(*D9, catalogue=20), near_visitors=2).neighbours(pages("15", catalogue=20))
    assert dict(zip(near.indices, near.data, strict=True)) == pytest.approx({0: 0.817316, 7: 0.798103}, abs=1e-6)


def test_known_pages_and_scores_of_zero_are_not_offered():
    assert fit("ar", pages(*D9), min_count=2).recommend(pages("15"), 3).tolist() == [[1, 2, NO_PAGE]]
    assert fit("uir", pages(*D9), near_visitors=2).recommend(pages("15"), 1).tolist() == [[NO_PAGE]]


def test_the_lowest_page_wins_a_tie():
    scores = np.random.default_rng(0).integers(0, 4, (20, 100)).astype(float)
    assert (best_pages(scores, 30) == np.argsort(-scores, axis=1, kind="stable")[:, :30]).all()


def test_worked_segment_rules():
    model = fit("art1", pages(*D9), vigilance=0.6, min_count=2, min_confidence=Fraction(7, 10))
    assert model.recommend(pages("25", "3"), 1).tolist() == [[0], [1]]
    assert model.score(pages("25", "3"))[[0, 1], [0, 1]].tolist() == [3, 3]
    # Of the first cluster's 12 rules, 3 have two pages on the right, and say nothing that the other 9 do not.
    assert [each.values.nnz for each in model.by_segment] == [9, 2, 2, 2]
    assert all((each.values.data == 1).all() for each in model.by_segment)


def test_segment_rules_fall_back_on_site_rules_then_popularity():
    model = fit("art1", pages(*D9), vigilance=0.6, min_count=2, min_confidence=Fraction(7, 10))
    assert model.score(pages("45"))[0, :3] == pytest.approx([2, 2, 6 / 7])


def implication(x, y, rated):
    expected, exceptions = x.sum() * (1 - y).sum() / len(x), (x * (1 - y)).sum()
    if rated:
        return norm.sf((exceptions - expected) / np.sqrt((x**2).sum() * ((1 - y) ** 2).sum() / len(x)))
    return poisson.sf(exceptions, expected)


@pytest.mark.parametrize("name", ["sir", "sir-improved"])
@pytest.mark.parametrize("rated", [False, True])
@pytest.mark.parametrize("max_length", [2, 4])
def test_sir_against_every_rule_in_turn(name, rated, max_length):
    table, known = random_table(rated), [1, 4, 7, 8]
    expected = np.zeros(9)
    for side in (list(side) for size in range(1, max_length) for side in combinations(known, size)):
        x = table[:, side].prod(axis=1)
        for page in set(range(9)) - set(side):
            count = np.count_nonzero(x * table[:, page])
            if count >= 3 and 10 * count >= np.count_nonzero(x):
                value = count / np.count_nonzero(x) * implication(x, table[:, page], rated)
                expected[page] = max(expected[page], value)
    model = fit(name, from_dense(table, rated), min_count=3, max_length=max_length)
    assert model.score(Histories.of([known], 9))[0] == pytest.approx(expected, abs=1e-5)


def test_sir_by_cohesion_and_with_a_threshold():
    train, asked = Histories.of([[0, 1]] * 28 + [[0]] * 12 + [[1]] * 52 + [[2]] * 108, 3), Histories.of([[0]], 3)
    assert fit("sir", train, measure="cohesion").score(asked)[0, 1] == pytest.approx(0.7 * 0.998825, abs=1e-6)
    assert fit("sir", train, min_measure=0.99).score(asked)[0, 1] == pytest.approx(0.7 * 0.994598, abs=1e-6)
    assert fit("sir", train, min_measure=0.995).score(asked)[0, 1] == 0


def test_iir_for_ratings_is_a_weighted_mean_over_the_nearest_pages():
    table, asked = random_table(rated=True), random_table(rated=True, rows=5, seed=1)
    weights = np.array([[implication(x, y, True) * (x @ y) / x.sum() for y in table.T] for x in table.T])
    np.fill_diagonal(weights, 0)
    weights[weights < np.sort(weights, axis=0)[-3]] = 0
    with np.errstate(invalid="ignore"):
        expected = (asked @ weights) / ((asked > 0) @ weights)
    model = fit("iir", from_dense(table, True), near_pages=3)
    np.testing.assert_allclose(model.predict(from_dense(asked, True)), expected, atol=1e-5)
    np.testing.assert_allclose(model.score(from_dense(asked, True)), np.nan_to_num(expected), atol=1e-5)


def test_iir_drops_pairs_below_the_confidence():
    assert fit("iir", pages(*D9), min_pair_confidence=0.7).score(pages("15"))[0, 2] == 0


def test_uir_for_ratings_against_the_definition():
    table, [visitor] = random_table(rated=True, columns=14), random_table(rated=True, rows=1, columns=14, seed=2)
    strengths = np.array([implication(visitor, peer, True) * (visitor @ peer > 0) for peer in table])
    strengths[np.count_nonzero(table, axis=1) < 2] = 0
    expected = np.zeros(14)
    for peer in np.argsort(-strengths)[:5]:
        distance = np.abs(strengths[peer] - np.where(table[peer] > 0, 1, np.where(visitor > 0, 0, 0.5)))
        expected += (1 - distance / distance.max()) * table[peer]
    scores = fit("uir", from_dense(table, True), near_visitors=5).score(from_dense(visitor[None], True))
    assert scores[0] == pytest.approx(expected / expected.max(), abs=1e-5)


def test_ease_equals_a_ridge_regression_for_each_page():
    table = random_table(rated=False)
    weights = fit("ease", from_dense(table), ridge=5).weights.toarray()
    for page in range(9):
        others = np.delete(table, page, axis=1)
        solved = np.linalg.solve(others.T @ others + 5 * np.eye(8), others.T @ table[:, page])
        assert weights[:, page] == pytest.approx(np.insert(solved, page, 0), abs=1e-5)


def test_averaged_ibcf_leaves_out_zeros():
    assert fit("ibcf-averaged", pages(*D9)).score(pages("15"))[0, 1:4] == pytest.approx(
        [0.730159 / 2, 0.642857 / 2, 1 / 7], abs=1e-6
    )


def test_too_many_rules_raise_the_minimum_count(monkeypatch):
    monkeypatch.setattr(rules, "MAX_ITEMSETS", 10)
    assert rules.mine_rules(pages(*D9), Options()).counts.tolist() == [4] * 6


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_answers_the_same(name):
    train = from_dense(random_table(rated=True), rated=True)
    model = fit(name, train)
    assert (from_bytes(type(model), to_bytes(model)).score(train) == model.score(train)).all()
    assert model.score(train).any()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("sessions", [["1"], ["1", "2"], ["12"], ["12345", "12345"], ["12", "", "3"]])
@pytest.mark.filterwarnings("error")
def test_next_to_no_data_still_gives_an_answer(name, sessions):
    model = fit(name, pages(*sessions))
    assert np.isfinite(from_bytes(type(model), to_bytes(model)).score(pages("1", "45"))).all()


@pytest.mark.parametrize(("scores", "best"), [([], [-1, -1]), ([0.0, 0.5], [1, -1]), ([1.0, 2.0, 1.0, -3.0], [1, 0])])
def test_a_list_holds_only_positive_scores_and_ties_go_to_the_lower_page(scores, best):
    assert best_pages(np.array([scores]), 2).tolist() == [best]
