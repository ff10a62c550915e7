import pytest

from tests.journeys import visits_of
from weblogmine.engine.advice.advise import advise
from weblogmine.engine.advice.change import Change, Share
from weblogmine.engine.advice.follow_up import trouble
from weblogmine.engine.advice.item import Item
from weblogmine.engine.advice.journeys import trace
from weblogmine.engine.simulate.sample import sample_simulation


@pytest.mark.parametrize("counts", [(56, 70), (0, 10), (10, 10), (1, 29)])
def test_a_share_has_wilsons_interval(counts):
    from scipy.stats import binomtest

    assert Share(*counts).interval == pytest.approx(tuple(binomtest(*counts).proportion_ci(method="wilson")), abs=1e-6)


def test_the_difference_has_newcombes_interval():
    # Newcombe (1998), example (a), method 10.
    assert Change(Share(48, 80), Share(56, 70)).interval == pytest.approx((0.0524, 0.3339), abs=5e-5)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ((40, 100), (4, 100), "better"),
        ((40, 100), (70, 100), "worse"),
        ((400, 1000), (390, 1000), "unchanged"),
        ((40, 100), (0, 12), "too_early"),
        ((10, 100), (3, 40), "too_early"),
        ((40, 100), (0, 0), "too_early"),
        ((0, 0), (5, 100), "no_baseline"),
    ],
)
def test_verdicts(before, after, verdict):
    assert Change(Share(*before), Share(*after)).verdict == verdict


def test_trouble_counts_the_sessions_that_advice_did():
    findings = advise(sample_simulation().visits)
    for item in findings.items:
        assert trouble(findings.structure.journeys, item).count == pytest.approx(item.sessions, rel=0.05), item.kind


def test_a_direct_click_is_no_trouble():
    journeys = trace(visits_of({"/a /b": 5, "/a /x /b": 2, "/a /x /a /b": 1, "/b /a /x /b": 1, "/a": 3, "/x /b": 4}))
    assert trouble(journeys, Item("add_link", "/a", "/b", 0, 0, 0)) == Share(2, 12)
    assert trouble(journeys, Item("add_link", "/a", "/removed", 0, 0, 0)) == Share(0, 12)
    assert trouble(journeys, Item("broken_link", "/a", "/gone", 0, 0, 0)) == Share(0, 12)
    assert trouble(journeys, Item("buried", "/a", "/removed", 0, 0, 0)) == Share(0, 0)
    assert trouble(journeys, Item("hub", "/p", "/q", 0, 0, 0, facts={"pages": ["/p", "/q"]})) == Share(0, 0)
