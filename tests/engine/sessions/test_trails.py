"""Statistics, flows, paths and rule evidence, each against plain Python over the same sessions."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.sessions.evidence import MAX_ROUTE_STEPS, RuleEvidence
from weblogmine.engine.sessions.flows import page_flow, seen_with
from weblogmine.engine.sessions.paths import commonest_runs, frequent_paths
from weblogmine.engine.sessions.schema import NO_REFERRER
from weblogmine.engine.sessions.sections import sections_of
from weblogmine.engine.sessions.statistics import clicked_links, page_statistics, section_statistics, site_statistics
from weblogmine.engine.sessions.trails import Trails
from weblogmine.engine.sessions.trends import Calendar
from weblogmine.engine.sessions.visits import Visits
from weblogmine.engine.simulate.traffic import simulate

ZONE = "America/New_York"  # whose clocks change within the simulated days


@pytest.fixture(scope="module")
def visits():
    return simulate("shop", pages=60, sessions=800, days=10).visits


@pytest.fixture(scope="module")
def trails(visits):
    return Trails.from_bytes(visits.names, Trails.from_visits(visits).to_bytes())


@pytest.fixture(scope="module")
def sessions(visits):
    return visits.frame.to_dicts()


def local_day(second):
    return datetime.fromtimestamp(second, ZoneInfo(ZONE)).date().isoformat()


def ranked(counter, top):
    return sorted(counter.items(), key=lambda item: (-item[1], item[0]))[:top]


def test_site_statistics(visits, trails, sessions):
    found = site_statistics(visits, trails, ZONE)
    depths = [len(set(session["pages"])) for session in sessions]
    assert found.pages_per_session == pytest.approx(sum(depths) / 800)
    assert found.single_page_share == depths.count(1) / 800
    assert found.depths["6–7"] == depths.count(6) + depths.count(7)
    assert sum(found.depths.values()) == 800
    assert found.median_seconds == median(s["offsets"][-1] for s in sessions if len(s["pages"]) > 1)
    assert dict(zip(found.calendar.labels, found.trend, strict=True)) == Counter(
        local_day(s["start"]) for s in sessions
    )
    assert found.sources == Counter(session["source"] for session in sessions if session["source"])


def test_baskets_have_no_times_or_clicks():
    visits = Visits.from_pages([["milk", "bread"], ["milk"]])
    trails = Trails.from_visits(visits)
    found = site_statistics(visits, trails, "UTC")
    assert (found.calendar, found.median_seconds, found.pages_per_session) == (None, None, 1.5)
    assert clicked_links(trails).is_empty()


def test_page_and_section_statistics(trails, sessions):
    stays = defaultdict(list)
    for session in sessions:
        for page, (start, end) in zip(session["pages"], pairwise(session["offsets"]), strict=False):
            stays[page].append(end - start)
    table, steps = page_statistics(trails), [session["pages"] for session in sessions]
    for row in table.to_dicts():
        page = row["page"]
        assert row["sessions"] == sum(page in pages for pages in steps)
        assert row["entries"] == sum(pages[0] == page for pages in steps)
        assert row["exits"] == sum(pages[-1] == page for pages in steps)
        assert row["bounces"] == steps.count([page])
        assert row["seconds"] == (median(stays[page]) if stays[page] else None)
    section = dict(table.select("page", "section").rows())
    expected = Counter(name for pages in steps for name in {section[page] for page in pages})
    assert dict(section_statistics(trails, table["section"]).select("section", "sessions").rows()) == expected


@pytest.mark.parametrize(
    ("names", "sections"),
    [
        (["/", "/a.html", "/x/", "/x/y/z", "/w/?u=/a/b"], ["/", "/", "/x/", "/x/", "/w/"]),
        ([f"/en/{folder}/{n}" for folder in "ab" for n in range(15)], ["/en/a/"] * 15 + ["/en/b/"] * 15),
        (["/x", "/x/y", "/z", "/"], ["/x/", "/x/", "/", "/"]),
        (["milk", "bread"], ["/", "/"]),
    ],
)
def test_sections(names, sections):
    assert sections_of(pl.Series(names)).to_list() == sections


def test_flow_around_a_page(trails, sessions, monkeypatch):
    monkeypatch.setattr("weblogmine.engine.sessions.flows.STEPS_AT_A_TIME", 1000)
    (page,) = trails.page_ids(["/camping/"])
    moves = [move for session in sessions for move in pairwise(session["pages"])]
    flow = page_flow(trails, page)
    assert flow.came_from.rows() == ranked(Counter(a for a, b in moves if b == "/camping/"), 99)
    assert flow.went_to.rows() == ranked(Counter(b for a, b in moves if a == "/camping/"), 99)
    others = Counter(p for s in sessions if "/camping/" in s["pages"] for p in set(s["pages"]) - {"/camping/"})
    assert seen_with(trails, page).rows() == ranked(others, 99)


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("page", [None, "/camping/"])
def test_frequent_paths(trails, sessions, page, backward):
    expected = Counter()
    for pages in (session["pages"] for session in sessions if page is None or page in session["pages"]):
        at = pages.index(page) if page else (len(pages) - 1) * backward
        expected[tuple(pages[max(at - 3, 0) : at + 1] if backward else pages[at : at + 4])] += 1
    moved = Counter({path: count for path, count in expected.items() if len(path) > 1})
    found = frequent_paths(trails, page and trails.page_ids([page])[0], backward=backward, steps=3, top=15)
    assert (found.sessions, found.moved) == (expected.total(), moved.total())
    assert [(tuple(path.pages), path.count) for path in found.commonest] == ranked(moved, 15)


@pytest.mark.parametrize("size", [2**15 - 1, 2**15, 2**16 + 1])
def test_long_runs_over_many_pages_stay_distinct(size):
    names = [f"/{number:05}" for number in range(size)]
    runs = [[names[first], *names[10:17]] for first in (1, -1, -1)]
    trails = Trails.from_bytes(pl.Series(names), Trails.from_visits(Visits.from_pages([*runs, names])).to_bytes())
    found = commonest_runs(trails, trails.bounds[:3], trails.lengths[:3], 5)
    assert [(path.pages, path.count) for path in found] == [(runs[1], 2), (runs[0], 1)]


@pytest.mark.parametrize(("first", "second"), [(["/camping/"], ["/"]), (["/", "/cart"], ["/hiking/"])])
def test_rule_evidence(trails, sessions, first, second):
    evidence = RuleEvidence(trails, trails.page_ids(first), trails.page_ids(second))
    held = [session for session in sessions if {*first, *second} <= set(session["pages"])]

    def places(session, side):
        return [session["pages"].index(page) for page in side]

    def clicked(sources, targets):
        keys = set(stable_hashes(pl.Series(sources)))
        return sum(any(s["referrers"][place] in keys for place in places(s, targets)) for s in held)

    assert len(evidence.sessions) == len(held) > 0
    assert evidence.antecedent_first == sum(max(places(s, first)) < max(places(s, second)) for s in held)
    assert (evidence.clicked_forward, evidence.clicked_back) == (clicked(first, second), clicked(second, first))

    spans = [s["pages"][min(places(s, first + second)) : max(places(s, first + second)) + 1] for s in held]
    routes = evidence.routes(4)
    assert [(tuple(route.pages), route.count) for route in routes] == ranked(
        Counter(tuple(span) for span in spans if len(span) <= MAX_ROUTE_STEPS), 4
    )
    samples = [[page for page, _ in sample.steps] for sample in evidence.samples(routes, 3)]
    assert len(samples) == 3
    assert all(sample in [session["pages"] for session in held] for sample in samples)

    calendar = Calendar.covering(trails.starts, ZONE)
    both = zip(calendar.labels, evidence.trend(calendar)[2], strict=True)
    assert {day: count for day, count in both if count} == Counter(local_day(session["start"]) for session in held)


def test_consecutive_views_are_clicks_only_on_days_without_referrers():
    frame = Visits.from_pages([["/a", "/b", "/c"], ["/c", "/d"]]).frame
    (from_a,) = stable_hashes(pl.Series(["/a"]))
    referrers = pl.Series([[NO_REFERRER, from_a, from_a], [NO_REFERRER, NO_REFERRER]])
    trails = Trails.from_visits(Visits(frame.with_columns(start=pl.Series([0, 86400]), referrers=referrers)))
    links = clicked_links(trails)
    assert links.rows() == [(0, 1), (0, 2), (2, 3)]
    assert RuleEvidence(trails, [2], [0]).linked(links)
    assert not RuleEvidence(trails, [1], [2]).linked(links)


@pytest.mark.parametrize(
    ("last", "unit", "periods"),
    [(datetime(2020, 1, 1, 3, 1), "hour", 4), (datetime(2020, 1, 9), "day", 9), (datetime(2025, 1, 2), "month", 61)],
)
def test_calendar_suits_the_span(last, unit, periods):
    starts = np.array([int(moment.replace(tzinfo=UTC).timestamp()) for moment in (datetime(2020, 1, 1, 0, 30), last)])
    calendar = Calendar.covering(starts, "UTC")
    assert (calendar.unit, calendar.count(starts).tolist()) == (unit, [1, *[0] * (periods - 2), 1])
