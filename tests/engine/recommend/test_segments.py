import numpy as np
import pytest

from weblogmine.engine.recommend.dataset import from_visits
from weblogmine.engine.recommend.profiles import segment_profiles
from weblogmine.engine.sessions.visits import Visits
from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.traffic import simulate


@pytest.mark.parametrize(("shape", "seed"), [("blog", 1), ("shop", 2), ("tree", 3)])
def test_planted_audiences_are_recovered(shape, seed):
    simulation = simulate(shape, pages=200, sessions=3000, plan=Plan(0, 0, 0, 0, 0, hubs=3, share=0.04), seed=seed)
    found = [
        {each["page"] for each in profile["pages"]} for profile in segment_profiles(from_visits(simulation.visits))
    ]
    homes = [max(found, key=lambda pages: len(pages & set(hub))) for hub in simulation.answers["hub"]]
    assert all(len(home & set(hub)) >= 3 for home, hub in zip(homes, simulation.answers["hub"], strict=True))
    assert len({frozenset(home) for home in homes}) == 3


@pytest.mark.parametrize("sizes", [(700, 300), (400, 300, 200, 100)])
def test_segments_have_their_true_sizes_despite_a_shared_home_page_and_noise(sizes):
    random = np.random.default_rng(0)
    groups = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    sessions = [
        ["/", *(f"/{group}/{page}" for page in random.choice(5, 4, replace=False)), f"/other/{random.integers(50)}"]
        for group in groups
    ]
    profiles = segment_profiles(from_visits(Visits.from_pages(sessions)))
    assert [profile["sessions"] for profile in profiles] == pytest.approx(sizes, rel=0.05)
    for group, profile in enumerate(profiles):
        assert {each["page"] for each in profile["pages"][:5]} == {f"/{group}/{page}" for page in range(5)}
        rule = profile["rules"][0]
        assert rule["consequent"].startswith(f"/{group}/")
        both = sum({rule["antecedent"], rule["consequent"]} <= set(session) for session in sessions)
        assert rule["count"] == pytest.approx(both, rel=0.05)


def test_the_home_page_neither_defines_a_segment_nor_makes_its_rules():
    shelves = {"/tea": 45, "/jam": 35}
    sessions = [
        ["/"] * (turn < at_home) + [shelf, f"{shelf}/a", f"{shelf}/b"] + [f"{shelf}/c"] * (turn < 20)
        for shelf, at_home in shelves.items()
        for turn in range(100)
    ]
    profiles = segment_profiles(from_visits(Visits.from_pages(sessions)))
    assert len(profiles) == 2
    for profile in profiles:
        assert profile["rules"]
        assert "/" not in [each["page"] for each in profile["pages"]]
        assert "/" not in [rule[side] for rule in profile["rules"] for side in ("antecedent", "consequent")]


def test_single_pages_make_no_segment():
    assert segment_profiles(from_visits(Visits.from_pages([["/a"], ["/b"], ["/a"]]))) == []
