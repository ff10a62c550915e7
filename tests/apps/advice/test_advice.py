import csv
import json
from datetime import timedelta
from io import BytesIO, StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from apps.jobs.inline import work
from apps.logs.segments import load_visits
from apps.logs.services import add_file
from tests.logs import NOON, line, log_of
from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.logtext import log_text
from weblogmine.engine.simulate.traffic import simulate

DETOUR = ["/pricing", "/help", "/refunds"]
PAGES = ["list", "placement", "prefetch", "link_map", "csv", "report"]


def url(site, name, *arguments):
    return reverse(f"advice:{name}", args=[site.slug, *arguments])


def text(response):
    assert response.status_code == 200
    return response.getvalue().decode()


def exported(command, site):
    return [json.loads(row) for row in command("export", site.slug, "advice", "--format", "jsonl").splitlines()]


@pytest.fixture
def advice(site, upload):
    upload(site, log_of([DETOUR] * 30 + [["/pricing"]] * 10 + [["/", "/about"]] * 5))
    return site.runs.current().advice.get()


def test_a_simulated_log_gives_its_sessions_and_its_planted_faults(site, command):
    run = simulate("shop", pages=80, sessions=1200, days=2, plan=Plan(1, 1, 1, 1, 0, 0, share=0.06))
    add_file(site, name="access.log", stream=BytesIO(log_text(run)))
    work(site)
    read = load_visits(site, site.runs.current().digests)
    planted = [[page.rstrip("/") or "/" for page in pages] for pages in run.visits.frame["pages"].to_list()]
    assert sorted(read.frame["pages"].to_list()) == sorted(planted)
    found = {(row["kind"], row["source"], row["target"]) for row in exported(command, site)}
    assert found >= {(kind, a.rstrip("/"), b.rstrip("/")) for kind, pairs in run.answers.items() for a, b in pairs}


def test_the_export_and_the_pages_tell_the_same(site, advice, owner_client, command):
    (row,) = exported(command, site)
    expected = {"kind": "add_link", "source": "/pricing", "target": "/refunds", "sessions": 30}
    assert row.items() >= (expected | {"clicks_saved_per_month": 900, "state": "open"}).items()
    (line_of_csv,) = csv.DictReader(StringIO(text(owner_client.get(url(site, "csv")))))
    assert line_of_csv["advice"] == "Link to /refunds from /pricing"
    for address in (url(site, "list"), url(site, "report"), url(site, "item", advice.key)):
        assert "Of 40 sessions on that page, 30 (75%)" in text(owner_client.get(address))
    assert "/pricing → /refunds" in text(owner_client.get(url(site, "item", advice.key)))
    assert "Only 35 sessions moved" in text(owner_client.get(url(site, "list")))


def test_a_decision_survives_mining_and_can_be_undone(site, advice, owner_client, command):
    owner_client.post(url(site, "decide", advice.key), {"state": "dismissed"})
    command("mine", site.slug, "--min-support", "0.5")
    assert site.runs.current() != advice.run
    assert [row["state"] for row in exported(command, site)] == ["dismissed"]
    assert "/refunds" not in text(owner_client.get(url(site, "report")))
    assert "/refunds" in text(owner_client.get(url(site, "list"), {"state": "dismissed"}))
    owner_client.post(url(site, "decide", advice.key), {"state": "open"})
    assert [row["state"] for row in exported(command, site)] == ["open"]


def test_a_change_is_too_early_to_judge_and_then_shown_to_work(site, advice, owner_client, upload):
    owner_client.post(url(site, "decide", advice.key), {"state": "done", "done_on": "2026-03-11"})
    work(site)
    assert "Too early to tell" in text(owner_client.get(url(site, "item", advice.key)))
    upload(site, log_of([DETOUR] * 50, NOON + timedelta(1)), "the-day-itself.log")
    upload(site, log_of([["/pricing", "/refunds"]] * 45 + [DETOUR] * 5, NOON + timedelta(2)), "after.log")
    assert not site.runs.current().advice.exists()
    page = text(owner_client.get(url(site, "list"), {"state": "done"}))
    assert "It worked" in page
    assert "75% of 40 before, 10% of 50 after" in page


@pytest.mark.parametrize(
    "form", [{"state": "lost"}, {"state": "done", "done_on": "2999-01-01"}, {"state": "done", "done_on": "x"}]
)
def test_a_bad_decision_changes_nothing(site, advice, owner_client, form):
    assert "notice error" in text(owner_client.post(url(site, "decide", advice.key), form, follow=True))
    assert not site.decisions.exists()


def send_map(client, site, content):
    file = SimpleUploadedFile("links.csv", content.encode())
    return text(client.post(url(site, "change_link_map"), {"files": file}, follow=True))


def test_a_link_map_tells_missing_from_overlooked_and_shows_unvisited_pages(site, advice, owner_client, command):
    assert "/lonely" in send_map(owner_client, site, "Source,Destination\n/pricing/,/lonely\n")
    assert exported(command, site)[0]["link_exists"] is False
    send_map(owner_client, site, "Source,Destination\n/pricing/,/refunds/\n")
    assert "links.csv: The table needs columns" in send_map(owner_client, site, "a,b\nc,d\n")
    assert exported(command, site)[0]["advice"] == "Make the link from /pricing to /refunds easier to see"
    owner_client.post(url(site, "change_link_map"), {"delete": ""})
    assert exported(command, site)[0]["link_exists"] is None


def test_placement_and_prefetch(site, advice, owner_client):
    page = text(owner_client.get(url(site, "placement"), {"page": "https://www.example.com/refunds/"}))
    assert ">/pricing</a>" in page
    assert "Nobody has seen" not in page
    assert "Not measured yet" in text(owner_client.get(url(site, "prefetch")))
    rules = text(owner_client.get(url(site, "speculation_file")))
    assert "/refunds" in rules
    assert "/about" not in rules


def test_log_text_stays_text(site, upload, owner_client):
    dead = "/<img/src=x>{target}"
    clicks = [line(dead, NOON + timedelta(seconds=30), f"198.18.0.{n}", "/a", 404) for n in range(1, 6)]
    upload(site, log_of([["/a"]] * 5) + "".join(clicks).encode())
    key = site.runs.current().advice.get().key
    overview = reverse("dashboard:overview", args=[site.slug])
    for address in (url(site, "list"), url(site, "report"), url(site, "item", key), overview):
        page = text(owner_client.get(address))
        assert "/&lt;img/src=x&gt;{target}" in page
        assert "<img/src" not in page


def test_viewers_only_read_and_outsiders_see_nothing(site, advice, client, viewer, outsider):
    reading = [url(site, name) for name in [*PAGES, "speculation_file"]] + [url(site, "item", advice.key)]
    writing = [url(site, "decide", advice.key), url(site, "change_link_map")]
    client.force_login(viewer)
    assert {client.get(address).status_code for address in reading} == {200}
    assert {client.post(address, {"state": "done"}).status_code for address in writing} == {403}
    client.force_login(outsider)
    assert {client.get(address).status_code for address in reading + writing} == {404}
    other = outsider.memberships.get().site
    assert client.get(url(other, "list"), {"run": advice.run_id}).status_code == 404


def test_pages_explain_a_site_without_runs_or_with_baskets(site, owner_client, upload):
    assert all("No advice yet" in text(owner_client.get(url(site, name))) for name in PAGES)
    upload(site, b"tea,milk\n" * 20 + b"tea\n" * 9, "baskets.csv", baskets=True)
    assert "Baskets have no order" in text(owner_client.get(url(site, "list")))
    assert ">tea</a>" in text(owner_client.get(url(site, "placement"), {"page": "milk"}))
    assert {owner_client.get(url(site, name)).status_code for name in PAGES} == {200}


def test_queries_do_not_grow_with_the_list(site, advice, owner_client, upload):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            owner_client.get(url(site, "list"))
        return len(captured)

    few = queries()
    upload(site, log_of([[f"/{word}", f"/{word}-way", f"/{word}-end"] for word in "abcde"] * 20, NOON + timedelta(1)))
    assert site.runs.current().advice.count() == 6
    assert queries() == few
