import pytest

from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.logtext import daily_logs, log_text
from weblogmine.engine.simulate.site import SHAPES
from weblogmine.engine.simulate.traffic import simulate


def test_a_seed_fixes_the_log():
    first, again, other = (log_text(simulate("blog", sessions=100, plan=Plan(), seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("shape", SHAPES)
def test_visitors_only_follow_links_and_planted_ones_are_missing(shape):
    run = simulate(shape, sessions=1500, plan=Plan())
    site, page = run.site, run.site.names.index
    assert len(set(site.names)) == len(site.names) == 300
    clicks = run.requests.filter(status=200).select("referrer", "page").drop_nulls().unique().rows()
    assert all(page(target) in [*site.links(page(source)), *site.checkout] for source, target in clicks)
    planted = run.answers["add_link"] + run.answers["misplaced"]
    assert not any(site.has_link(page(source), page(target)) for source, target in planted)


def test_daily_logs_have_the_lines_asked_for():
    days = dict(daily_logs(simulate(sessions=300, days=3), lines=9000))
    assert len(days) == 3
    assert sum(text.count(b"\n") for text in days.values()) == 9000
    assert all(text.count(f"[{day:%d/%b/%Y}".encode()) == text.count(b"\n") for day, text in days.items())
