import numpy as np
import pytest

from benchmarks.advice import found, simulated, surfed, without_referrers
from tests.journeys import visits_of
from weblogmine.engine.advice.advise import advise
from weblogmine.engine.advice.journeys import trace
from weblogmine.engine.simulate.sample import sample_simulation
from weblogmine.engine.simulate.site import SHAPES


def trial(site, planted, seed=0):
    return simulated(site, 10_000, planted, seed) if site else surfed(6000, planted, seed)


@pytest.mark.parametrize("site", [*SHAPES, None])
def test_planted_faults_rank_near_the_top(site):
    visits, answers, _ = trial(site, planted=True)
    for log in (visits, without_referrers(visits)):
        assert sum(found(advise(log).items, answers).values()) >= 0.9 * sum(map(len, answers.values()))


@pytest.mark.parametrize("site", [*SHAPES, None])
def test_a_sound_site_gets_only_real_shortcuts(site):
    visits, _, has_link = trial(site, planted=False)
    items = advise(visits).items
    assert {item.kind for item in items} <= {"add_link", "buried"}
    assert not any(has_link(item.source, item.target) for item in items)


def test_the_sample_shows_every_kind_and_nothing_else():
    sample = sample_simulation()
    items = advise(sample.visits).items
    assert found(items, sample.answers) == {kind: len(planted) for kind, planted in sample.answers.items()}
    assert len(items) == sum(map(len, sample.answers.values()))


@pytest.mark.parametrize("asks_again", [False, True])
def test_back_is_one_step_whether_or_not_the_browser_asks_again(asks_again):
    journeys = trace(visits_of({"/ /a /b < < /c /d < /e <": 1}, asks_again=asks_again))
    assert [journeys.names[page] for page in journeys.pages] == ["/", "/a", "/b", "/", "/c", "/d", "/c", "/e"]
    assert np.flatnonzero(journeys.pressed_back).tolist() == [3, 6]
