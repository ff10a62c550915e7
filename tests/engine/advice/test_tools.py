import json

import polars as pl
import pytest

from tests.journeys import in_order, visits_of
from weblogmine.engine.advice.journeys import trace
from weblogmine.engine.advice.placement import Audience
from weblogmine.engine.advice.prefetch import plan_prefetch, speculation_rules
from weblogmine.engine.advice.structure import Structure
from weblogmine.engine.sessions.visits import Visits


def prefetch(visits):
    return plan_prefetch(Structure.of(trace(visits)))


def test_prefetch_is_measured_on_later_days():
    # Ten sessions a day from 10:00: the first 70% of the days end after session 70.
    day = ["/a /b"] * 5 + ["/a"] * 5
    later = ["/a /b", "/a:400 /b", "/a", "/a", "/b /a"] + ["/a /new"] * 5
    visits = in_order(day * 7 + later * 3)
    starts = [visits.starts[0] + 86400 * (number // 10) + 60 * (number % 10) for number in range(100)]
    plan = prefetch(Visits(visits.frame.with_columns(start=pl.Series(starts))))
    assert plan.pages == ["/b"]
    assert (plan.fetches, plan.hits, plan.wasted, plan.clicks) == (27, 3, 24, 24)


def test_prefetch_lists_nothing_private_rare_or_unlikely():
    pages = ["/logout", "/cart/add", "/account/orders", "/s/3f2a9c1e7b4d4e0f", "/?p=12", "/products/*", "/guide"]
    routes = {f"/from{place} {page}": 40 for place, page in enumerate(pages)} | {"/a /unlikely": 20, "/a": 100}
    plan = prefetch(visits_of(routes, gap=1))
    assert (plan.pages, plan.test_start) == (["/guide"], None)
    assert prefetch(visits_of(routes, one_visitor=True)).pages == []


@pytest.mark.browser
def test_chromium_matches_just_the_listed_pages(chromium):
    rules = speculation_rules(["/", "/guide", "/c++ (1):x", "/é"])
    patterns = rules["prefetch"][0]["where"]["and"][0]["href_matches"]
    listed = ["/", "/guide", "/guide/", "/guide/index.html", "/c++%20(1):x", "/%C3%A9"]
    others = ["/guide?add-to-cart=1", "/guide/delete", "/guides", "/cc 1"]
    script = """([patterns, paths]) => paths.filter(path => patterns.some(pattern =>
        new URLPattern({...pattern, baseURL: "https://example.com/x"}).test("https://example.com" + path)))"""
    page = chromium.new_page()
    assert page.evaluate(script, [json.loads(json.dumps(patterns)), listed + others]) == listed


def test_placement_weighs_affinity_and_counts_nobody_twice():
    baskets = [["/fans", "/promo"]] * 30 + [["/fans", "/twin"]] * 40 + [["/busy", "/other"]] * 50 + [["/cart"]] * 99
    carriers = Audience.of(Visits.from_pages(baskets)).carriers("/promo")
    assert [(each.page, each.reach, each.added_reach) for each in carriers] == [("/fans", 40, 40), ("/busy", 50, 50)]
    assert carriers[0].affinity > 2 > 1 > carriers[1].affinity


@pytest.mark.parametrize(("page", "best"), [("/tents/new", "/tents/a"), ("/new", "/busy")])
def test_an_unseen_page_is_placed_by_its_folder_or_by_reach(page, best):
    audience = Audience.of(Visits.from_pages([["/tents/a"]] * 30 + [["/busy"]] * 50))
    assert audience.carriers(page)[0].page == best
