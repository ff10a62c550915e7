from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from weblogmine.engine.errors import InputError
from weblogmine.engine.recommend.base import NO_PAGE, Options
from weblogmine.engine.recommend.blend import Blend
from weblogmine.engine.recommend.dataset import Dataset, from_ratings, from_visits
from weblogmine.engine.recommend.evaluation import Protocol, evaluate, splits
from weblogmine.engine.recommend.histories import Histories, Quiz
from weblogmine.engine.recommend.metrics import judge
from weblogmine.engine.recommend.selection import choose_model
from weblogmine.engine.simulate.traffic import simulate

DAY = 86400


def dataset(rows, starts=None):
    count = max(map(max, rows)) + 1
    return Dataset(Histories.of(rows, count, ordered=starts is not None), pl.Series(range(count)), starts)


def rows_of(histories):
    return [row.tolist() for row in np.split(histories.pages, histories.bounds[1:-1])]


def test_worked_measures():
    curves = judge(np.array([[2, 9, 3]]), Quiz(Histories.of([[0, 1]], 12), Histories.of([[2, 3, 4, 5]], 12)))
    found = [each[-1] for each in (curves.precision, curves.recall, curves.f1, curves.false_positive_rate, curves.ndcg)]
    assert found == pytest.approx([2 / 3, 1 / 2, 0.571429, 1 / 6, 0.703918], abs=1e-6)


def test_an_empty_list_counts_for_recall_but_not_precision():
    quiz = Quiz(Histories.of([[0], [0]], 3), Histories.of([[2], [2]], 3))
    curves = judge(np.array([[2, NO_PAGE], [NO_PAGE, NO_PAGE]]), quiz)
    assert (curves.precision[-1], curves.recall[-1], curves.ndcg[-1]) == (1, 0.5, 0.5)


def test_ndcg_weighs_ratings():
    hidden = replace(Histories.of([[1, 2]], 3), ratings=np.array([0.25, 1], np.float32), rated=True)
    gain = judge(np.array([[1, 2]]), Quiz(Histories.of([[0]], 3), hidden)).ndcg
    assert gain == pytest.approx([0.25, (0.25 + 1 / np.log2(3)) / (1 + 0.25 / np.log2(3))])


def test_folds_test_each_long_session_once_and_never_train_on_it():
    rows = [list(range(10 * row, 10 * row + 1 + row % 6)) for row in range(30)]
    tested = []
    for train, quiz in splits(dataset(rows), Protocol(given=3)):
        assert len(train) == 24
        assert (quiz.known.lengths == 3).all()
        assert not set(train.pages) & {*quiz.known.pages, *quiz.hidden.pages}
        tested += [sorted(a + b) for a, b in zip(rows_of(quiz.known), rows_of(quiz.hidden), strict=True)]
    assert sorted(tested) == [row for row in rows if len(row) > 3]


@pytest.mark.parametrize(("zone", "trained"), [("UTC", 8), ("Asia/Tokyo", 7)])
def test_later_days_begin_at_the_sites_midnight_and_show_first_pages(zone, trained):
    data = dataset([[row + 1, 0, 20] for row in range(10)], np.arange(10) * DAY // 2 + 5 * 3600)
    [(train, quiz)] = splits(data, Protocol("days", given=2, time_zone=zone))
    assert len(train) == trained
    assert sorted(rows_of(quiz.known)) == [[row + 1, 0] for row in range(trained, 10)]


@pytest.mark.parametrize(
    ("starts", "protocol", "message"),
    [
        (None, Protocol(given=2), "more than 2 different"),
        (None, Protocol("days", given=1), "no dates"),
        (np.array([10, 20]), Protocol("days", given=1), "first day"),
    ],
)
def test_what_cannot_be_tested_says_why(starts, protocol, message):
    with pytest.raises(InputError, match=message):
        evaluate(dataset([[0, 1], [1, 2]], starts), protocol)


def test_rating_errors_are_in_the_files_units():
    rows = pl.DataFrame({"user": list("aabb"), "item": list("xyxy"), "rating": [2.0, 2, 5, 5]})
    popular, rules = evaluate(from_ratings(rows), Protocol(given=1, folds=2), ["popular", "ar"])
    assert (popular.mae, popular.rmse, popular.mse) == pytest.approx((3, 3, 9), abs=1e-4)
    assert rules.rmse is None


def test_the_blend_predicts_ratings_from_tastes():
    random = np.random.default_rng(0)
    stars = 3 + random.choice([-1, 1], (200, 1)) * random.choice([-1.5, 1.5], 12) + random.normal(0, 0.3, (200, 12))
    users, items = np.nonzero(random.random(stars.shape) < 0.7)
    rows = pl.DataFrame({"user": users, "item": items, "rating": stars[users, items].clip(1, 5)})
    blend, popular = evaluate(from_ratings(rows), Protocol(folds=2), ["blend", "popular"])
    assert blend.rmse < 0.9 * popular.rmse


def test_the_blend_uses_the_order_of_pages():
    rows = [[0, 1, 2], [1, 0, 3]] * 60
    blend = Blend.fit(Histories.of(rows, 4, ordered=True), Options())
    assert blend.recommend(Histories.of([[0, 1], [1, 0]], 4, ordered=True), 1).tolist() == [[2], [3]]


def test_no_model_finds_a_pattern_in_noise():
    random = np.random.default_rng(0)
    data = dataset([random.choice(40, 6, replace=False) for _ in range(600)])
    for result in evaluate(data, Protocol(folds=2, top=5), ["blend", "ar", "uir", "iir"]):
        assert result.precision == pytest.approx(3 / 37, abs=0.02)


def test_the_blend_is_chosen_for_a_simulated_shop():
    choice = choose_model(from_visits(simulate("shop", pages=100, sessions=3000).visits), "UTC")
    assert (choice.model, choice.protocol.split) == ("blend", "days")
    assert choice.results[0].ndcg > choice.results[1].ndcg + 0.01


def test_a_tiny_site_holds_no_contest():
    choice = choose_model(dataset([[0, 1], [1, 2]]), "UTC")
    assert (choice.model, choice.results) == ("blend", [])


def test_the_blend_drops_long_shots_only_where_that_pays():
    random = np.random.default_rng(0)
    sure = [[*range(8 * (row % 4), 8 * (row % 4) + 8)] for row in range(200)]
    for rows, top, length in ((sure, 5, 5), ([[*row, random.integers(32, 60)] for row in sure], 20, 7)):
        blend = Blend.fit(Histories.of(rows, 60), Options(given=1, top=top))
        lists = blend.recommend(Histories.of([[page] for page in range(32)], 60), top)
        assert (lists != NO_PAGE).sum(axis=1).min() >= length
        assert (lists != NO_PAGE).sum(axis=1).mean() < 20
