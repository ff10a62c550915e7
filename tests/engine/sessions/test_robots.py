from collections import Counter
from datetime import timedelta

import pytest

from tests.cleaning import cut
from tests.logs import BROWSER, NOON, line, visit

GOOGLE = "https://www.google.com/"
OLD_CHROME = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/58.0.3029.110 Safari/537.36"
PEOPLE = [text for n in range(2, 8) for text in visit(["/x", "/y"], client=f"192.0.2.{n}")]


def at(seconds):
    return NOON + timedelta(seconds=seconds)


def pages(count, pause, **options):
    return [line(f"/p{n}", at(n * pause), **options) for n in range(count)]


def without_assets(lines):
    return [text for text in lines if "GET /site.css" not in text]


KEPT = {
    "opens twenty tabs at once": [*visit(["/"]), *pages(20, 0.4, referrer="/")],
    "opens tabs with a warm cache": [line("/", at(-9)), *pages(20, 0.4, referrer="/")],
    "returns with a warm cache": [*visit(["/"], at(-20 * 86400)), line("/a")],
    "comes from a search with a warm cache": [line("/", referrer=GOOGLE)],
    "comes from another site with a warm cache": [line("/a", referrer="https://example.org/")],
    "clicks with a warm cache": without_assets(visit(["/", "/a"])),
    "clicks for an hour with a warm cache": without_assets(visit([f"/p{n}" for n in range(90)])),
    "resumes on the front page with a warm cache": [line("/a", referrer="/"), line("/b", at(40), referrer="/a")],
    "searches twice with a warm cache": [line("/a", referrer=GOOGLE), line("/b", at(200), referrer=GOOGLE)],
    "opens a bookmarked document": [line("/a.pdf", at(n), status=206) for n in range(9)],
    "has a curt agent": [text.replace(BROWSER, "Mozilla/5.0") for text in visit(["/a", "/b"])],
    "comes from Yandex with a warm cache": [line("/", referrer="https://yandex.ru/")],
    "has an old browser": [text.replace(BROWSER, OLD_CHROME) for text in visit(["/a"])],
    "reads with an old browser and a warm cache": [
        text.replace(BROWSER, OLD_CHROME) for text in without_assets(visit(["/a", "/b"]))
    ],
    "has a browser that is newer than any known": [
        line("/a", at(20 * 365 * 86400), referrer=GOOGLE, agent=OLD_CHROME.replace("/58.", "/390."))
    ],
    "had that browser when it was new": [line("/a", NOON.replace(year=2018), referrer=GOOGLE, agent=OLD_CHROME)],
    "revalidates a bookmark": [line("/a", status=304)],
    "looks at robots.txt": [*visit(["/", "/a"]), line("/robots.txt", at(60))],
    "tries the admin address": [*visit(["/"]), line("/wp-admin/", at(9), status=404)],
    "reads a long document in ranges": [line("/a.pdf", at(n), referrer=GOOGLE, status=206) for n in range(90)],
}
DROPPED = {
    "names itself": (pages(1, 1, agent="Googlebot/2.1"), "robot_agent"),
    "reads robots.txt first": ([line("/robots.txt", at(-5)), *visit(["/a", "/b"])], "robot_robots_txt"),
    "probes": ([line("/", referrer=GOOGLE), line("/.env", at(1), status=404)], "robot_probing"),
    "guesses addresses": ([line("/", referrer=GOOGLE), *pages(12, 1, status=404)], "robot_probing"),
    "renders a page a second": (visit([f"/p{n}" for n in range(70)], pause=1), "robot_rate"),
    "has no agent": (pages(1, 1, agent="-", referrer=GOOGLE), "robot_no_browser"),
    "fetches bare pages": (pages(3, 60), "robot_no_assets"),
    "spams the front page": ([line("/", referrer="https://seo.example.org/")], "robot_no_assets"),
    "claims a search in an old browser": (pages(1, 1, referrer=GOOGLE, agent=OLD_CHROME), "robot_no_assets"),
    "claims the front page in an old browser": (
        [line(page, at(99 * n), referrer="/", agent=OLD_CHROME) for n, page in enumerate(["/a", "/b", "/", "/c"])],
        "robot_no_assets",
    ),
    "repeats one referrer": (pages(3, 2, referrer="https://seo.example.org/"), "robot_no_assets"),
    "claims to come from the front page": (pages(2, 2, referrer="/"), "robot_no_assets"),
    "returns after the cache is forgotten": ([line("/site.css", at(-40 * 86400)), line("/a")], "robot_no_assets"),
    "revalidates all day": ([line("/", at(n * 300), status=304) for n in range(40)], "robot_no_assets"),
    "never pauses": ([line("/site.css"), *pages(70, 1000)], "robot_nonstop"),
}


@pytest.mark.parametrize("lines", KEPT.values(), ids=KEPT)
def test_a_person_who(lines):
    outcome = cut(PEOPLE + lines)
    assert outcome.guesses.assets_logged
    assert outcome.reasons == []
    assert len(outcome.sessions) > 6


@pytest.mark.parametrize(("lines", "reason"), DROPPED.values(), ids=DROPPED)
def test_a_robot_that(lines, reason):
    outcome = cut(PEOPLE + lines)
    assert set(outcome.reasons) == {reason}
    assert outcome.sessions == [["/x", "/y"]] * 6


def test_the_admin_has_the_last_word():
    settings = {"always_people": ("192.0.2.1",), "staff": ("192.0.2.2/31",), "always_robots": ("192.0.2.4",)}
    outcome = cut(PEOPLE + pages(70, 1, agent="curl/8"), cleaning=settings)
    assert Counter(outcome.reasons) == {"staff": 2, "robot_listed": 1}
    assert sorted(map(len, outcome.sessions)) == [2, 2, 2, 70]


def test_referrer_spam_in_a_real_browser_can_be_listed_by_its_host():
    spam = [line("/", referrer="https://www.seo.example.org/try"), *visit(["/", "/a"])[1:]]
    assert cut(PEOPLE + spam).reasons == []
    assert cut(PEOPLE + spam, cleaning={"always_robots": ("SEO.example.org",)}).reasons == ["robot_listed"]


def sent_by(host, visitors, first_client=100):
    pairs = [(f"192.0.2.{first_client + n}", f"https://{host}/") for n in range(visitors)]
    return [text for who, source in pairs for text in (line("/", NOON, who, source), line("/site.css", NOON, who, "/"))]


def test_a_host_whose_many_visitors_never_leave_the_front_page_is_spam():
    readers = [text for n in range(20, 50) for text in visit(["/", "/a"], client=f"192.0.2.{n}")]
    lines = readers + sent_by("seo.example.org", 20) + sent_by("friend.example.org", 5, 150)
    outcome = cut(lines)
    assert outcome.guesses.spam_sources == ("seo.example.org",)
    assert (outcome.reasons, len(outcome.sessions)) == (["robot_spam"] * 20, 35)
    assert cut([*lines, line("/a", at(40), "192.0.2.100", "/")]).reasons == []
    # On a site of one page, everybody leaves from it.
    assert cut(sent_by("seo.example.org", 20) + sent_by("google.com", 30, 150)).reasons == []


def test_polls_are_no_steps_and_bridge_no_pause():
    polls = [line("/status", at(5 + 30 * n), referrer="/a") for n in range(100)]
    outcome = cut([*visit(["/a"]), *polls, line("/b", at(2500), referrer="/a")])
    assert outcome.sessions == [["/a"], ["/b"]]
    assert outcome.days[NOON.date()].tally[0] == {"page_views": 2, "api": 100}


def test_steady_reloads_that_load_assets_are_no_polls():
    reloads = [text for n in range(1, 13) for text in visit(["/a", "/scores"], at(30 * n), pause=0)[2:]]
    assert cut(visit(["/a"]) + reloads).people.select("pages", "views").rows() == [(["/a", "/scores"], 13)]


def test_a_slow_crawler_is_caught_where_assets_are_not_logged():
    outcome = cut(without_assets(PEOPLE) + pages(200, 5))
    assert not outcome.guesses.assets_logged
    assert (outcome.reasons, len(outcome.sessions)) == (["robot_no_assets"], 6)


def test_a_broken_link_clicked_in_an_old_tab_stays_with_its_session():
    late = [line("/gone", at(7200), referrer="/a", status=404), line("/typo", at(7300), status=404)]
    assert cut(visit(["/a"]) + late).people["miss_pages"].to_list() == [["/gone"]]


def test_quoted_extras_after_a_common_line_are_no_agents():
    extras = {"/a": "0.004", "/b": "MISS", "/c": "9f86d081884c7d65"}
    lines = [line(page, at(9 * n), referrer="512", agent=extra) for n, (page, extra) in enumerate(extras.items())]
    assert cut(lines).sessions == [["/a", "/b", "/c"]]


def test_a_log_of_pages_alone_keeps_its_people():
    icons = [line("/favicon.ico", client=f"192.0.2.{n}") for n in range(2, 8)]
    outcome = cut(without_assets(PEOPLE) + icons + visit(["/x", "/y"], client="192.0.2.9") + pages(1, 1))
    assert not outcome.guesses.assets_logged
    assert len(outcome.sessions) == 8


def test_a_log_whose_agents_and_referrers_are_blank_keeps_its_people():
    browsing = [line(page, client=f"192.0.2.{n}", agent="-") for n in range(2, 8) for page in ("/x", "/site.css")]
    outcome = cut(browsing + pages(3, 60, agent="-"))
    assert outcome.guesses.assets_logged
    assert len(outcome.sessions) == 7


def test_hosts_are_told_from_referrers_where_the_log_names_none():
    searches = [line(page, at(n), "192.0.2.9", "https://search.example.org/") for n, page in enumerate(["/", "/a"])]
    hotlink = line("/a.png", client="192.0.2.10", referrer="https://forum.example.org/t/1")
    outcome = cut([*without_assets(PEOPLE), *searches, hotlink, line("http://proxy.example.org/", client="192.0.2.11")])
    assert outcome.guesses.hosts == ("example.com",)
    assert outcome.guesses.host_views == {"proxy.example.org": 1}


def test_the_busiest_logged_host_is_the_site():
    def on(host, lines):
        return [f"{host} {text}" for text in lines]

    bare = on("198.51.100.1:80", pages(30, 60, client="192.0.2.20"))
    lines = on("www.example.com:443", PEOPLE[:12]) + on("example.com:80", PEOPLE[12:]) + bare
    lines += on("blog.example.com:443", visit(["/post", "/next"]))
    outcome = cut(lines, lines[-4:])
    assert outcome.guesses.hosts == ("example.com",)
    assert outcome.guesses.host_views == {"example.com": 12, "198.51.100.1": 30, "blog.example.com": 2}
    assert len(outcome.sessions) == 6
    assert len(cut(lines, hosts=("example.com", "blog.example.com")).sessions) == 7


def readers(first_client, agent, paths):
    """Twelve people sent by a search. A path is (page, second, referrer)."""
    return [
        line(page, at(second), f"192.0.2.{client}", referrer, agent=agent)
        for client in range(first_client, first_client + 12)
        for page, second, referrer in [("/a", 0, GOOGLE), *paths]
    ]


def test_prefetches_are_dropped_where_firefox_alone_hurries_on():
    chrome, hurry = "Mozilla/5.0 (X11) Chrome/140.0", [("/next", 3, "/a")]
    reading_on = readers(40, BROWSER, [*hurry, ("/b", 90, "/next")])
    outcome = cut(readers(0, BROWSER, hurry), readers(20, chrome, []), reading_on)
    assert Counter(map(tuple, outcome.sessions)) == {("/a",): 24, ("/a", "/next", "/b"): 12}
    assert outcome.days[NOON.date()].tally[0] == {"page_views": 12, "prefetch": 12}
    assert outcome.reasons == []
    for others in (readers(20, chrome, hurry), []):
        assert {len(pages) for pages in cut(readers(0, BROWSER, hurry) + others).sessions} == {2}
