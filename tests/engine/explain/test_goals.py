import numpy as np
import polars as pl
import pytest

from weblogmine.engine.explain.features import session_cases
from weblogmine.engine.explain.goals import explain_goal
from weblogmine.engine.explain.journeys import GoalJourneys, matching
from weblogmine.engine.sessions.visits import Visits
from weblogmine.engine.simulate.conversions import GOAL, viewed, with_purchases
from weblogmine.engine.simulate.traffic import simulate

NOON = 1_773_144_000  # 2026-03-10


@pytest.fixture(scope="module")
def visits():
    return simulate("tree", pages=200, sessions=40_000).visits


def timed(sessions, **columns):
    frame = Visits.from_pages(sessions).frame
    return Visits(frame.with_columns(**{"start": NOON + pl.int_range(pl.len())} | columns))


def causes(report):
    return {frozenset(rule.conditions) for rule in report.explanation.rules if rule.outcome and rule.confirmed}


def content_pages(visits, count):
    sizes = visits.frame["pages"].explode().value_counts().sort("count", "pages", descending=True)
    return sizes.filter(~pl.col("pages").str.ends_with("/"))["pages"].head(count).to_list()


def test_planted_pages_are_found_at_one_percent_and_the_funnel_is_not_a_cause(visits):
    first, second = content_pages(visits, 2)
    weights = 1 + 11 * (viewed(visits, first) | viewed(visits, second))
    report = explain_goal(with_purchases(visits, weights), GOAL)
    assert report.conversions / report.sessions == pytest.approx(0.01, abs=0.002)
    assert [stage.page for stage in report.funnel] == ["/cart", "/checkout"]
    assert causes(report) == {frozenset([f"viewed {first}"]), frozenset([f"viewed {second}"])}


def test_a_cause_with_two_conditions(visits):
    phone = visits.frame["agent"].str.contains("Mobile").to_numpy()
    news = visits.frame["source"].eq_missing("news.example.org").to_numpy()
    report = explain_goal(with_purchases(visits, 1 + 14 * (phone & news)), GOAL)
    assert causes(report) == {frozenset(["used a phone", "came from news.example.org"])}


def test_hours_are_the_sites_own(visits):
    evening_in_tokyo = (visits.starts // 3600 + 9) % 24 >= 18
    report = explain_goal(with_purchases(visits, 1 + 4 * evening_in_tokyo), GOAL, time_zone="Asia/Tokyo")
    assert causes(report) == {frozenset(["came between 18:00 and 24:00"])}


def test_a_whole_section_as_the_cause():
    random = np.random.default_rng(11)
    sessions = [[f"/s{n % 20}/{n}" for n in row] for row in random.integers(0, 200, (20_000, 2)).tolist()]
    inside = np.array([any(page.startswith("/s3/") for page in pages) for pages in sessions])
    report = explain_goal(with_purchases(timed(sessions), 1 + 9 * inside), GOAL)
    assert causes(report) == {frozenset(["viewed a page in /s3/"])}


def test_the_simulated_shops_persuading_pages_are_named_and_not_just_their_section():
    report = explain_goal(simulate("shop", pages=120, sessions=12_000).visits, "/checkout/thank-you")
    assert causes(report) == {frozenset(["viewed /help/delivery"]), frozenset(["viewed /help/size-guide"])}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("power", [0, 2], ids=["pure chance", "long sessions convert"])
def test_nothing_is_claimed_without_a_cause(visits, seed, power):
    weights = visits.frame["pages"].list.n_unique().to_numpy() ** power
    assert explain_goal(with_purchases(visits, weights, seed=seed), GOAL).explanation.rules == []


def test_a_goal_met_at_random_amid_long_sessions_has_no_cause():
    random = np.random.default_rng(11)
    shares = 1 / np.arange(1, 61)
    lengths = np.minimum(random.zipf(1.8, 20_000), 100)
    pages = np.char.add("/", random.choice(60, lengths.sum(), p=shares / shares.sum()).astype(str))
    report = explain_goal(timed(part.tolist() for part in np.split(pages, lengths.cumsum()[:-1])), "/30")
    assert (report.funnel, report.explanation.rules) == ([], [])


def test_one_visitors_habit_is_not_confirmed():
    sessions = [["/", "/staff", "/goal"]] * 15 + [["/", "/staff"]] * 25 + [["/", "/a"]] * 2000 + [["/", "/goal"]] * 20
    regular = pl.when(pl.int_range(pl.len()) < 40).then(-1).otherwise(pl.col("visitor"))
    assert causes(explain_goal(timed(sessions), "/goal")) == {frozenset(["viewed /staff"])}
    for shift in range(5):
        starts = NOON + shift + pl.int_range(pl.len())
        assert causes(explain_goal(timed(sessions, visitor=regular, start=starts), "/goal")) == set()


def test_only_what_came_before_the_goal_is_used():
    visits = timed([["/a", "/done/1", "/receipt"], ["/b", "/secret"]], agent=pl.Series(["Android 14; Tab", None]))
    journeys = GoalJourneys(visits, matching(visits.names, ["/done/*"]))
    cases = session_cases(journeys, ignored=matching(visits.names, ["/sec*"]), time_zone="UTC")
    said = {cases.attributes[place].phrases[1] for place in cases.codes[[0]].indices}
    assert {"viewed /a", "entered at /a", "came directly", "used a tablet", "came between 12:00 and 13:00"} <= said
    assert [each.name for each in cases.attributes if each.name.startswith("/")] == ["/a", "/b"]


def test_a_strong_cause_that_many_converts_skip_is_a_rule_and_not_a_step():
    sessions = [["/", "/prices", "/goal"]] * 80 + [["/", "/prices"]] * 520 + [["/", "/a", "/goal"]] * 20
    report = explain_goal(timed(sessions + [["/", "/a"]] * 4000 + [["/", "/b"]] * 4000), "/goal")
    assert report.funnel == []
    assert frozenset(["viewed /prices"]) in causes(report)


def test_optional_steps_and_branches_belong_to_the_funnel():
    start = ["/", "/a"]
    sessions = [start] * 500 + [[*start, "/cart"]] * 30 + [[*start, "/cart", "/voucher"]] * 20
    sessions += [[*start, "/cart", "/card", "/goal"]] * 10 + [[*start, "/cart", "/voucher", "/bank", "/goal"]] * 6
    sessions += [[*start, "/cart", "/bank", "/goal"]] * 4
    report = explain_goal(timed(sessions), "/goal")
    assert {stage.page for stage in report.funnel} == {"/cart", "/voucher", "/card", "/bank"}
    assert report.explanation.rules == []


@pytest.mark.parametrize(
    ("hours", "unit", "first", "last", "length"),
    [
        (4, "hour", "2026-03-10 21:00", "2026-03-11 01:00", 5),
        (76, "day", "2026-03-10", "2026-03-14", 5),
        (24 * 140, "week", "2026-03-09", "2026-07-27", 21),
    ],
)
def test_the_rate_over_time_counts_landings_too(hours, unit, first, last, length):
    starts = pl.Series([NOON, NOON, NOON + hours * 3600])
    report = explain_goal(timed([["/goal"], ["/"], ["/", "/goal"]], start=starts), "/goal", time_zone="Asia/Tokyo")
    timeline, gap = report.timeline, [0] * (length - 2)
    assert (timeline.unit, timeline.starts[0], timeline.starts[-1]) == (unit, first, last)
    assert (timeline.sessions, timeline.conversions) == ([2, *gap, 1], [1, *gap, 1])
    assert (report.conversions, report.landings, report.explanation.counts) == (2, 1, [1, 1])


def test_the_sites_key_does_not_change_the_result(visits):
    buying = with_purchases(visits, 1 + 9 * viewed(visits, content_pages(visits, 1)[0]))
    rekeyed = Visits(buying.frame.with_columns(pl.col("visitor") ^ 0x5EED5EED))
    assert explain_goal(buying, GOAL) == explain_goal(rekeyed, GOAL)


@pytest.mark.parametrize("sessions", [[], [["/"]], [["/goal"]], [["/", "/goal"]]])
def test_with_nothing_to_compare_there_is_no_explanation(sessions):
    assert explain_goal(timed(sessions), "/goal").explanation is None
