import polars as pl
import pytest

from tests.patterns import browsing, rules_of
from weblogmine.engine.patterns.changes import SESSION_COLUMNS, Outcome, find_changes
from weblogmine.engine.sessions.visits import Visits

STEADY = [([f"/{page}"], f"/{page + 20}") for page in range(4, 10)]


def period(first_second, sessions):
    frame = Visits.from_pages(sessions).frame
    return frame.with_columns(start=pl.int_range(pl.len()) + first_second).select(SESSION_COLUMNS)


def traffic(seed, size=2000):
    return period(seed * 100_000, browsing(size, pages=40, planted=STEADY, strength=0.3, seed=seed))


def pair(first, second, *, together, alone):
    return [[first, second]] * together + [[first, "/other"]] * alone


@pytest.fixture
def changes(mine):
    """Between runs over (only_before + shared) and (shared + only_after)."""

    def outcome(own, shared):
        sessions = pl.concat([own, shared])["pages"].to_list()
        return Outcome(mine([sessions], "0.005", "0.3", 3).rules, len(sessions), own)

    return lambda before, shared, after: find_changes(outcome(before, shared), outcome(after, shared))


def test_each_kind_of_change(changes):
    old = pair("up", "x", together=40, alone=60) + pair("down", "y", together=90, alone=10) + [["old", "z"]] * 50
    new = pair("up", "x", together=90, alone=10) + pair("down", "y", together=40, alone=60) + [["new", "w"]] * 50
    before, after = pl.concat([traffic(1), period(0, old)]), pl.concat([traffic(2), period(9000, new)])
    rows = changes(before, before.clear(), after).to_dicts()
    kinds = rules_of(rows, "kind")
    expected = {("up", "x"): "stronger", ("down", "y"): "weaker", ("old", "z"): "gone", ("new", "w"): "new"}
    assert {rule: kinds[(rule[0],), (rule[1],)] for rule in expected} == expected
    assert rules_of(rows, "before_confidence")[("up",), ("x",)] == 0.4
    assert rules_of(rows, "before_confidence")[("new",), ("w",)] is None
    assert rules_of(rows, "after_count")[("old",), ("z",)] == 0
    assert not [rule for rule in kinds if rule[0][0][-1].isdigit()]


@pytest.mark.parametrize("sizes", [(2000, 0, 2000), (0, 2000, 200), (500, 2000, 500), (1000, 1000, 0)])
def test_steady_traffic_shows_no_change_however_the_periods_overlap(changes, sizes):
    periods = [[traffic(3 * trial + place, size) for place, size in enumerate(sizes)] for trial in range(5)]
    assert sum(changes(*three).height for three in periods) == 0


def test_one_new_day_is_tested_by_itself_not_diluted_by_the_shared_ones(changes):
    shared = pl.concat([traffic(1), period(0, pair("a", "b", together=100, alone=100))])
    found = changes(shared.clear(), shared, period(9000, pair("a", "b", together=50, alone=0)))
    row = next(row for row in found.to_dicts() if (row["antecedent"], row["consequent"]) == (["a"], ["b"]))
    assert (row["kind"], row["before_confidence"], row["after_confidence"]) == ("stronger", 0.5, 0.6)
    assert row["p_value"] < 1e-10


def test_the_sessions_of_a_day_that_grew_count_once(changes):
    morning = pl.concat([traffic(1), period(0, pair("a", "b", together=100, alone=100))])
    evening = period(9000, pair("a", "b", together=50, alone=0))
    grown = changes(morning, morning.clear(), pl.concat([morning, evening]))
    assert grown.height
    assert grown.equals(changes(morning.clear(), morning, evening))
