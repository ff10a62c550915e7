import csv
import json
import re
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from apps.dashboard import results, summaries
from apps.jobs.inline import work
from apps.mining.results import rules_frame
from apps.mining.services import start_run
from apps.sites.storage import delete_folder, names_in
from tests.logs import NOON, line, log_of

BOOTS_SOCKS = {"if": "/shop/boots", "then": "/shop/socks"}
VIEWS = {
    "": {},
    "pages/": {},
    "page/": {"page": "/shop/boots"},
    "paths/": {},
    "rules/": {"show": "all"},
    "rule/": BOOTS_SOCKS,
    "itemsets/": {},
    "graph/": {},
    "runs/": {},
}


def text(response):
    return " ".join(unescape(strip_tags(response.content.decode())).split())


def exported(response):
    return json.loads(b"".join(response.streaming_content))


def sides(rules):
    return {(*rule["antecedent"], "→", *rule["consequent"]) for rule in rules}


def test_a_day_without_a_log_is_a_gap_and_one_without_people_is_zero(mined, upload, get):
    robot = line("/", NOON + timedelta(days=2), agent="Googlebot/2.1").encode()
    upload(mined, robot + log_of([["/"]] * 7, NOON + timedelta(days=3)), name="later.log")
    [overview] = get().context["trend"]["data"]
    assert overview["y"] == [200, None, 0, 7]
    # Plotly would fill across the gap.
    assert "fill" not in overview
    assert get("page/", page="/shop/boots").context["trend"]["data"][0]["y"] == [40, None, 0, 0]
    assert get("rule/", **BOOTS_SOCKS).context["count_trend"]["data"][0]["y"] == [30, None, 0, 0]


def test_a_month_without_a_log_is_a_gap(site, upload, get):
    robot = line("/", NOON.replace(year=2023, month=3), agent="Googlebot/2.1").encode()
    upload(site, log_of([["/"]] * 7, NOON.replace(year=2023, month=1)) + robot + log_of([["/"]] * 8))
    assert get().context["trend"]["data"][0]["y"] == [7, None, 0, *[None] * 35, 8]


def test_overview_and_page_figures(mined, get):
    overview = get()
    assert "sessions200" in text(overview)
    assert [(bar.label, bar.value) for bar in overview.context["entries"]] == [
        ("/", 120),
        ("/news/a", 40),
        ("/shop/boots", 40),
    ]
    page = get("page/", page="/about").context
    assert [(bar.label, bar.value) for bar in page["came_from"]] == [("/", 60), ("/shop/boots", 10)]
    assert (page["found"]["sessions"], page["found"]["seconds"]) == (70, 40)
    assert "includes /nowhere" in text(get("page/", 404, page="/nowhere"))
    assert [row["page"] for row in exported(get("pages/", q="NEWS", sort="-page", format="json"))] == [
        "/news/b",
        "/news/a",
    ]
    assert get("suggest/", q="sho", sections=1).json()["names"] == [
        "/shop/*",
        "/shop/boots",
        "/shop/help",
        "/shop/socks",
    ]
    back = get("paths/", page="/contact", direction="back").context["rows"]
    assert [(path.pages, path.count, whole) for path, _, whole in back] == [
        (["/", "/about", "/contact"], 60, False),
        (["/", "/contact"], 40, True),
    ]


def test_a_rule_reads_as_a_sentence_with_its_evidence(mined, get):
    sentence = "75% of sessions with the first (30 of 40) also saw the second, against 15% of all."
    assert f"{sentence} Usually in this order. no click seen" in text(get("rules/", **BOOTS_SOCKS, length=2))
    reverse = get("rules/", **{"if": "/news/b", "then": "/news/a"})
    assert "Usually in the reverse order; 100% click straight through" in text(reverse)
    page = get("rule/", **BOOTS_SOCKS).context
    assert page["table"] == {"With A": [30, 10, 40], "Without A": [0, 160, 160], "Total": [30, 170, 200]}
    assert [(route.pages, share) for route, share in page["routes"]] == [
        (["/shop/boots", "/shop/help", "/shop/socks"], 1)
    ]
    assert "does not meet its thresholds" in text(get("rule/", 404, **{"if": "/", "then": "/news/b"}))


def test_filters_select_what_a_plain_scan_does(mined, get):
    everything = rules_frame(mined.runs.current()).to_dicts()
    cases = [
        ({"show": ""}, lambda rule: rule["significant"] and not rule["redundant"]),
        ({"page": "/"}, lambda rule: "/" in rule["antecedent"] + rule["consequent"]),
        ({"if": "/shop/*"}, lambda rule: any(page.startswith("/shop/") for page in rule["antecedent"])),
        ({"then": "SOCK"}, lambda rule: "/shop/socks" in rule["consequent"]),
        ({"length": 3}, lambda rule: rule["length"] == 3),
        ({"min_confidence": "75%", "max_lift": "5"}, lambda rule: rule["confidence"] >= 0.75 and rule["lift"] <= 5),
    ]
    for query, wanted in cases:
        expected = sides(filter(wanted, everything))
        assert 0 < len(expected) < len(everything)
        assert sides(exported(get("rules/", **{"show": "all", **query}, format="json"))) == expected

    default = get("rules/").context
    assert default["page"].paginator.count + default["selection"].hidden == len(everything)
    rows = exported(get("rules/", show="all", sort="jaccard", column="jaccard", format="json"))
    assert list(rows[0]) == ["antecedent", "consequent", "jaccard", "significant", "redundant"]
    assert [row["jaccard"] for row in rows] == sorted(rule["jaccard"] for rule in everything)
    assert "Write a share" in text(get("rules/", min_confidence="50"))


def test_nonsense_in_the_address_is_no_fault(mined, get):
    for junk in ("(*[\\", "\x00", "-1", "9" * 30, "nan", "²", "k" * 5000):
        names = ("q", "sort", "p", "length", "size", "steps", "kind", "show", "column", "min_lift", "format")
        for path in ("pages/", "paths/", "rules/", "itemsets/", "graph/"):
            assert "<h1>" in get(path, page=junk, **dict.fromkeys(names, junk)).content.decode()
        get("", 404, run=junk)


def test_graph_marks_unclicked_pairs_and_focuses(mined, get):
    edges = {
        (edge["source"], edge["target"]): edge["clicked"] for edge in get("graph/").context["graph"].edges.to_dicts()
    }
    assert (edges["/shop/boots", "/shop/socks"], edges["/news/b", "/news/a"]) == (False, True)
    focused = get("graph/", page="sock").context["graph"]
    assert (focused.centre, set(focused.nodes["name"])) == ("/shop/socks", {"/shop/boots", "/shop/help", "/shop/socks"})
    assert not get("graph/", edges="unclicked", view="matrix").context["graph"].edges["clicked"].any()
    assert "No arrows here" in text(get("graph/", page="nowhere"))


def test_any_click_between_two_sections_counts(site, upload, get):
    sessions = [["/a/1", "/b/1", "/c/1"]] * 40 + [["/x/1", "/y/1", "/z/1"]] * 40 + [["/a/2", "/c/2"]]
    upload(site, log_of(sessions))
    edges = get("graph/", by="section", edges="unclicked").context["graph"].edges
    assert set(edges["source", "target"].rows()) == {("/x/", "/z/"), ("/z/", "/x/")}


def test_maximal_sets(mined, get):
    found = exported(get("itemsets/", kind="maximal", page="/shop/socks", format="json"))
    assert [(row["pages"], row["count"]) for row in found] == [(["/shop/boots", "/shop/help", "/shop/socks"], 30)]


def test_a_period_has_its_own_pages_and_can_be_compared(mined_twice, get, owner_client):
    first, current = mined_twice.runs.last(), mined_twice.runs.current()
    days = {"first_day": "2026-03-11", "last_day": "2026-03-11"}
    address = owner_client.post(f"/sites/{mined_twice.slug}/mine/", days).url
    assert "Working on it" in text(owner_client.get(address))
    work(mined_twice)
    period = owner_client.get(address)
    run = period.context["run"]
    assert (run.session_count, get().context["run"]) == (200, current)
    links = re.findall(r'href="([^"]*/(?:rules?|pages?)/[^"]*)"', period.content.decode())
    assert links and all(f"run={run.id}" in link for link in links)

    runs = {"before": first.id, "after": run.id}
    assert "Comparing" in text(get("runs/compare/", **runs))
    work(mined_twice)
    get("runs/compare/", 204, poll=1, **runs)
    gone = get("runs/compare/", kind="gone", **runs).context["rows"]
    (row,) = [row for row in gone if sides([row]) == {("/shop/boots", "→", "/shop/socks")}]
    assert (row["before_count"], row["after_count"]) == (30, 0)
    assert owner_client.get(row["url"]).status_code == 200
    assert get().context["changes"].counts["weaker"] > 0


def test_a_backward_period_is_refused(mined, owner_client):
    days = {"first_day": "2026-03-12", "last_day": "2026-03-11"}
    assert "ends before it starts" in text(owner_client.post(f"/sites/{mined.slug}/mine/", days, follow=True))
    assert mined.runs.count() == 1


def test_queries_do_not_grow_with_the_results(mined, get, upload):
    def queries():
        counts = {}
        for path, query in VIEWS.items():
            with CaptureQueriesContext(connection) as made:
                get(path, **query)
            counts[path] = len(made)
        return counts

    before = queries()
    more = [[f"/more/{n % 12}", f"/more/{n % 12}/b", "/about"] for n in range(240)]
    upload(mined, log_of([[]] * 200 + more), name="more.log")
    assert queries() == before


def test_old_runs_lose_their_trails_but_not_their_pages(mined, get, monkeypatch):
    first = mined.runs.current()
    expected = text(get("rule/", run=first.id, **BOOTS_SOCKS))
    for _ in range(summaries.RUNS_WITH_TRAILS):
        start_run(mined, trigger="command")
        work(mined)
    kept = [
        any(name.endswith(summaries.TRAILS_FILE) for name in names_in(run.path("summary"))) for run in mined.runs.all()
    ]
    assert kept == [True, True, True, False]
    delete_folder(first.path("summary"))
    monkeypatch.setattr(results, "_kept", {})
    assert text(get("rule/", run=first.id, **BOOTS_SOCKS)) == expected


def test_a_worker_restores_a_large_old_run(mined, get, monkeypatch):
    run = mined.runs.current()
    monkeypatch.setattr(summaries, "SESSIONS_REMADE_IN_REQUEST", 100)
    delete_folder(run.path("summary"))
    assert all("Working on it" in text(get(path, run=run.id)) for path in ("", "rules/"))
    assert mined.jobs.unfinished().count() == 1
    work(mined)
    assert "sessions200" in text(get(run=run.id))


def test_memory_holds_the_runs_that_fit(mined_twice, monkeypatch):
    later, earlier = mined_twice.runs.all()
    first, second = results.results_of(earlier), results.results_of(later)
    assert results.results_of(earlier) is first
    monkeypatch.setattr(results, "BYTES_IN_MEMORY", 1)
    assert results.results_of(earlier) is first
    assert results.results_of(later) is not second


def test_a_rule_leads_to_its_shorter_rules_and_its_reverse(mined, get):
    page = get("rule/", **{"if": ["/shop/boots", "/shop/help"], "then": "/shop/socks"})
    assert [(story.antecedent, story.consequent) for story in page.context["related"]] == [
        (["/shop/help"], ["/shop/socks"]),
        (["/shop/boots"], ["/shop/socks"]),
        (["/shop/socks"], ["/shop/boots", "/shop/help"]),
    ]


def test_a_rule_below_its_baseline_is_explained_and_no_headline(site, upload, get):
    upload(site, log_of([["/"]] * 150 + [["/about"]] * 30 + [["/about", "/"]] * 30 + [["/a", "/b"]] * 30))
    assert "(30 of 60) also saw the second, against 75% of all, yet 2× what their lengths" in text(get("rules/"))
    assert [story.antecedent + story.consequent for story in get().context["stories"]] == [["/a", "/b"]]


def test_paths_start_from_the_busiest_page_that_matches(mined, get):
    assert get("paths/", page="NEWS").context["name"] == "/news/a"
    assert "No such page" in text(get("paths/", page="nowhere"))


def test_recent_days_are_one_click_away(mined, get, upload):
    assert get().context["recent_spans"] == []
    upload(mined, log_of([["/"]], NOON + timedelta(days=9)), name="later.log")
    assert 'name="first_day" value="2026-03-13"' in get().content.decode()
    assert "Last 7 days" in text(get()) and "Last 30 days" not in text(get())


def test_who_may_look_and_mine(mined, client, viewer, outsider):
    client.force_login(viewer)
    assert "Re-mine" not in text(client.get(f"/sites/{mined.slug}/"))
    assert client.post(f"/sites/{mined.slug}/mine/").status_code == 403
    client.force_login(outsider)
    assert {client.get(f"/sites/{mined.slug}/{path}").status_code for path in [*VIEWS, "progress/"]} == {404}
    assert client.get("/sites/example.org/", {"run": mined.runs.current().id}).status_code == 404


def test_progress_ends_with_the_work(mined, get):
    get("progress/", 204)
    start_run(mined, trigger="browser")
    assert "Planning the run" in text(get("progress/", published=mined.runs.current().id))
    get("progress/", 204, published=0)


@pytest.mark.parametrize(
    ("log", "path", "message"),
    [
        (None, "rules/", "Add a log to begin"),
        (line("/", agent="Googlebot/2.1").encode(), "", "No sessions by people"),
        (log_of([["/a"], ["/b"]]), "rules/", "No rules at these thresholds"),
        (log_of([["/a", "/b"]] * 4 + [["/c"]]), "rules/", "too few visits to rule out chance"),
    ],
    ids=["no file", "robots only", "no rule", "none significant"],
)
def test_thin_sites_say_why(site, upload, get, log, path, message):
    if log:
        upload(site, log)
    assert message in text(get(path))
    for view in ("", "pages/", "paths/", "itemsets/", "graph/", "runs/"):
        get(view)
    get("page/", page="/a")


def test_a_failed_run_is_explained_beside_the_last_results(mined, get, owner_client):
    failed = start_run(mined, trigger="browser")
    mined.jobs.unfinished().delete()
    mined.runs.filter(id=failed.id).update(error="Too many patterns.")
    assert "so these are earlier results. Too many patterns." in text(get())
    stopped = get(run=failed.id)
    assert "Mining stopped Too many patterns." in text(stopped)
    (link,) = re.findall(r'href="([^"]+)">Change thresholds', stopped.content.decode())
    assert "Minimum support" in text(owner_client.get(link))


def test_baskets_have_no_times_and_formulas_stay_text(site, upload, get):
    upload(site, b"=1+1,<b>tea</b>\n" * 30 + b"milk,bread\n" * 30, name="baskets.csv", baskets=True)
    assert "Session length" not in text(get()) and "Pages" not in text(get())
    assert "Baskets have no order" in text(get("paths/"))
    rule = get("rule/", **{"if": "=1+1", "then": "<b>tea</b>"})
    assert "Of the 30 baskets that had A" in text(rule)
    for response in (rule, get("rules/"), get("graph/"), get("page/", page="<b>tea</b>"), get("itemsets/")):
        assert b"<b>" not in response.content and b"&lt;b&gt;tea" in response.content
    lines = b"".join(get("pages/", format="csv").streaming_content).decode().splitlines()
    cells = [cell for row in csv.reader(lines) for cell in row]
    assert "'=1+1" in cells and "=1+1" not in cells
