from random import Random

import pytest

from tests.journeys import in_order, visits_of
from weblogmine.engine.advice import advise as advising
from weblogmine.engine.advice.advise import advise, most_recent
from weblogmine.engine.sessions.visits import Visits

OTHERS = {"/ /about": 8, "/ /blog /blog/one": 6, "/ /docs": 5, "/blog/one /blog": 3, "/pricing": 4}
LOGS = [{}, {"asks_again": True}, {"referrers": False}, {"referrers": False, "asks_again": True}]


def listed(routes, **log):
    return [(item.kind, item.source, item.target, item.sessions) for item in advise(visits_of(routes, **log)).items]


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("others", [{}, OTHERS])
@pytest.mark.parametrize(
    "detour",
    [
        "/pricing /search /refunds",
        "/pricing / /help /refunds",
        "/pricing /docs /docs/billing /refunds",
        "/pricing /sitemap /a-z /r /refunds",
    ],
)
def test_a_plain_detour_is_one_item(detour, others, log):
    assert listed({detour: 20} | others, **log) == [("add_link", "/pricing", "/refunds", 20)]


def test_the_home_page_gets_no_credit_for_a_detour_that_starts_further_on():
    routes = {"/ /pricing /help /refunds": 25, "/ /pricing": 5} | OTHERS
    assert listed(routes) == [("add_link", "/pricing", "/refunds", 25)]


def test_an_item_counts_clicks_and_shows_the_usual_route():
    routes = {"/pricing / /help /refunds": 12, "/pricing /help /refunds": 8, "/pricing": 10, "/ /help /help/other": 9}
    (item,) = advise(visits_of(routes | {"/ /help": 9})).items
    assert (item.sessions, item.clicks_saved, item.facts["source_sessions"]) == (20, 12 * 2 + 8, 30)
    assert [name for name, _ in item.today] == ["/pricing", "/", "/help", "/refunds"]
    assert item.after == [("/pricing", "start"), ("/refunds", "new")]
    assert len(item.samples) == 5


def test_the_route_shown_is_the_commonest_rather_than_the_longest():
    routes = {"/pricing /help /refunds": 300, "/pricing /sitemap /a-z /refunds": 110}
    (item,) = advise(visits_of(routes)).items
    assert [name for name, _ in item.today] == ["/pricing", "/help", "/refunds"]


@pytest.mark.parametrize("log", LOGS)
def test_backing_out_of_a_listing_is_a_misplaced_page(log):
    routes = {"/ /shop < /help /returns": 20, "/ /shop /shop/hats": 8, "/ /shop /shop/socks": 8, "/ /help /faq": 8}
    assert listed(routes | OTHERS, **log) == [("misplaced", "/shop", "/returns", 20)]


def test_a_wrong_guess_that_most_make_needs_no_comparison():
    routes = {"/ /shop < /help /returns": 25, "/ /help /returns": 10, "/ /shop /shop/hats": 5}
    assert listed(routes)[0] == ("misplaced", "/shop", "/returns", 25)


def test_a_stray_click_is_no_misplaced_page():
    # A fifth of everyone first tries the wrong one of two sections, whichever page they want.
    wanted = {"/a /a/x": 700, "/a /a/y": 700, "/b /b/x": 150, "/b /b/y": 50}
    routes = {f"/ {way}": count for way, count in wanted.items()}
    routes |= {f"/ {'/b' if '/a' in way else '/a'} < {way}": count // 4 for way, count in wanted.items()}
    assert ("misplaced", "/a") not in [(kind, source) for kind, source, _, _ in listed(routes)]


@pytest.mark.parametrize("log", LOGS[:2])
def test_backing_out_of_a_page_that_was_read_is_a_missing_link(log):
    routes = {"/ /tent:200 < /help /returns": 20, "/ /tent": 8, "/ /help /faq": 8}
    assert listed(routes | OTHERS, **log) == [("add_link", "/tent", "/returns", 20)]


@pytest.mark.parametrize(
    "routes",
    [
        pytest.param({"/a /x /b": 20, "/a /b": 10}, id="the link exists"),
        pytest.param({"/a /x /b": 4}, id="too few"),
        pytest.param({"/a /x /": 30}, id="to the home page"),
        pytest.param({"/hat /cart /checkout /checkout/pay /thank-you": 30}, id="a checkout"),
        pytest.param({"/news /login /members": 30}, id="a sign-in"),
        pytest.param({"/orders /account /logout": 30}, id="to sign out"),
        pytest.param({"/shop /hat /cart/add": 30}, id="to fill the cart"),
        pytest.param({"/ /page/2 /page/3 /page/4": 30}, id="pagination"),
        pytest.param({"/flight-73 /flight-74 /flight-72": 30}, id="a series"),
    ],
)
def test_no_advice_where_a_link_would_not_help(routes):
    assert listed(routes | OTHERS) == []


def history_site(to_the_moon):
    """Two in five of those who open /apollo go on to its best-known page."""
    routes = {"/history /apollo /moon": to_the_moon, "/history /apollo": 15, "/history /apollo /crew": 5}
    return routes | {f"/history /{word}": 12 for word in ("gemini", "mercury", "skylab")} | {"/ /news": 700}


@pytest.mark.parametrize("log", LOGS)
def test_a_well_trodden_route_fills_a_short_list(log):
    assert listed(history_site(14), **log) == [("add_link", "/history", "/moon", 14)]
    assert listed(history_site(6), **log) == []


def test_a_well_trodden_route_stays_off_a_full_list():
    plain = {f"/from-{word} /via-{word} /goal-{word}": 30 for word in "abcde"}
    assert [target for _, _, target, _ in listed(history_site(14) | plain)] == [f"/goal-{word}" for word in "abcde"]


def test_walking_on_through_a_corridor_is_not_beyond_chance():
    # The only others who pass /b come from /c, so they could not have gone on to it.
    items = advise(visits_of({"/a /b /c": 100, "/c /b /a": 100, "/a /x": 200, "/c /y": 200, "/ /news": 3000})).items
    assert [item.facts["lift"] for item in items] == [None, None]


@pytest.mark.parametrize("referrers", [True, False])
def test_climbing_out_by_way_of_a_listing_wants_no_link(referrers):
    ways = [f"/p/{shelf} /p/{shelf}/{page}" for shelf in "abcdef" for page in "uv"]
    routes = {f"{way[5:]} {way[:4]} /p {then}": 3 for way in ways for then in ways if way[:4] != then[:4]}
    routes |= {f"/ /p {way}": 30 for way in ways}
    assert "/p" not in [target for _, _, target, _ in listed(routes, referrers=referrers)]


def test_one_person_is_no_pattern():
    assert listed({"/a /x /b": 30, "/a /gone!404": 30}, one_visitor=True) == []


def test_a_page_gets_at_most_three_new_links():
    routes = {f"/start /via-{word} /goal-{word}": 30 + place for place, word in enumerate("abcde")}
    assert [target for _, _, target, _ in listed(routes)] == ["/goal-e", "/goal-d", "/goal-c"]


@pytest.mark.parametrize("referrers", [True, False])
def test_a_broken_link_names_its_page_and_the_likely_one(referrers):
    routes = {"/ /docs /docs/instal!404": 6, "/ /docs/install": 3, "/ /docs /docs/upgrade": 3, "/about /typo!404": 1}
    (item,) = advise(visits_of(routes | OTHERS, referrers=referrers)).items
    assert (item.kind, item.source, item.target, item.sessions) == ("broken_link", "/docs", "/docs/instal", 6)
    assert item.facts["intended"] == "/docs/install"


@pytest.mark.parametrize(
    ("routes", "intended"),
    [
        ({"/a /old/guide.html!404": 5, "/manuals/guide": 1}, "/manuals/guide"),
        ({"/a /old-prices!404 /prices": 5}, "/prices"),
        ({"/a /docs/zebra!404 /": 5, "/docs/apple": 5}, None),
    ],
)
def test_the_intended_page_is_named_only_when_likely(routes, intended):
    assert [item.facts["intended"] for item in advise(visits_of(routes)).items] == [intended]


def test_a_broken_link_in_a_template_is_one_item():
    (item,) = advise(visits_of({f"/{word} /imprint!404": 3 for word in "abcdefg"})).items
    assert (item.sessions, item.facts["source_count"]) == (21, 7)


@pytest.mark.parametrize("later", [["/a /b"] * 200, ["/a /gone"]], ids=["link removed", "page restored"])
def test_a_link_that_was_mended_is_not_reported(later):
    broken = ["/a /gone!404", "/a"] * 10
    assert len(advise(in_order(broken, gap=3600)).items) == 1
    assert advise(in_order(broken + later, gap=3600)).items == []


@pytest.mark.parametrize("referrers", [True, False])
def test_redirects_are_reported_unless_they_do_a_job(referrers):
    routes = {"/a /old!301 /new": 6, "/b /docs!301 /docs": 5, "/c /go/partner!301": 9, "/d /orders!302 /login": 9}
    items = advise(visits_of(routes, referrers=referrers)).items
    assert [(item.kind, item.source, item.target, item.facts["intended"]) for item in items] == [
        ("redirected_link", "/a", "/old", "/new"),
        ("redirected_link", "/b", "/docs", "/docs"),
    ]


@pytest.mark.parametrize("referrers", [True, False])
def test_a_temporary_redirect_that_adds_a_slash_is_reported(referrers):
    assert listed({"/a /docs!302 /docs": 4}, referrers=referrers) == [("redirected_link", "/a", "/docs", 4)]


@pytest.mark.parametrize("referrers", [True, False])
def test_a_chain_of_redirects_is_one_link(referrers):
    (item,) = advise(visits_of({"/a /oldest!301 /old!301 /new": 6}, referrers=referrers)).items
    assert (item.source, item.target, item.facts["intended"]) == ("/a", "/oldest", "/new")


def test_a_redirect_to_a_dead_address_names_the_link_itself():
    (item,) = advise(visits_of({"/a /old!301 /gone!404": 6})).items
    assert item.today == [("/a", "start"), ("/old", "redirect"), ("/gone", "broken")]


@pytest.mark.parametrize(("address", "intended"), [("/gone", None), ("/blog/onee", "/blog/one"), ("/one", "/blog/one")])
def test_a_short_name_in_another_folder_is_meant_only_if_it_is_the_same(address, intended):
    (item,) = advise(visits_of({f"/about {address}!404": 4} | OTHERS)).items
    assert item.facts["intended"] == intended


@pytest.mark.parametrize("log", LOGS[:2])
def test_a_page_found_straight_after_backing_out_is_misplaced(log):
    routes = {"/ /shop < /returns": 20, "/ /shop /shop/hats": 8, "/ /shop /shop/socks": 8}
    assert listed(routes | OTHERS, **log) == [("misplaced", "/shop", "/returns", 20)]


def test_a_much_wanted_deep_page_is_buried():
    (item,) = advise(visits_of({"/ /more /legal /forms /refund": 25} | OTHERS)).items
    assert (item.kind, item.target, item.facts["depth"], item.clicks_saved) == ("buried", "/refund", 4, 75)


def test_the_only_deep_page_of_a_flat_site_is_buried():
    words = [first + second for first in "abcdef" for second in "abcdef"]
    routes = {f"/ /{word[0]} /{word}": 20 for word in words}
    assert listed(routes | {"/ /more /legal /forms /refund": 40}) == [("buried", "/", "/refund", 40)]


@pytest.mark.parametrize("tied", [False, True])
def test_pages_used_together_want_a_hub_unless_they_have_one(tied):
    ways = {"visa": "/ /travel /visa", "flat": "/ /housing /flat", "bank": "/ /money /bank"}
    orders = ["visa flat bank", "flat bank visa", "bank visa flat"]
    routes = {" ".join(ways[word] for word in order.split()): 10 for order in orders}
    routes |= {f"/moving /{word}": 3 for word in ways if tied}
    items = advise(visits_of(routes | OTHERS)).items
    hubs = [item.facts["pages"] for item in items if item.kind == "hub"]
    assert hubs == ([] if tied else [["/bank", "/flat", "/visa"]])
    assert tied or [len({sample.start for sample in item.samples}) for item in items] == [5]


def test_pages_picked_at_random_give_nothing():
    random = Random(1)
    lengths = [min(50, int(random.paretovariate(0.9))) for _ in range(3000)]
    texts = [" ".join(f"/{chr(65 + page)}x" for page in random.sample(range(58), length)) for length in lengths]
    assert advise(in_order([text.replace("<", "_") for text in texts])).items == []


@pytest.mark.parametrize(
    "visits", [Visits.from_pages([]), Visits.from_pages([["a", "b", "c"]] * 30), visits_of({"/": 9})]
)
def test_sessions_without_routes_give_nothing(visits):
    assert advise(visits).items == []


def test_only_the_latest_sessions_are_used(monkeypatch):
    visits = in_order(["/a /b /c"] * 5 + ["/d"] * 4)
    assert most_recent(visits) is visits
    monkeypatch.setattr(advising, "MAX_SESSIONS", 6)
    assert len(most_recent(visits)) == 6
    monkeypatch.setattr(advising, "MAX_STEP_PAIRS", 8)
    assert most_recent(visits).frame["pages"].to_list() == [["/a", "/b", "/c"], *[["/d"]] * 4]
