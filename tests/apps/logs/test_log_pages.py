import gzip
import io
import zipfile
from datetime import timedelta
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template import RequestContext, Template
from django.urls import reverse

from apps.jobs.inline import work
from apps.logs.excluded import Excluded
from apps.logs.services import SAMPLE_NAME
from apps.sites.models import Site
from tests.logs import BROWSER, NOON, line, log_of, visit

LOG = log_of([["/a", "/b"]] * 12)
ROBOT = "Fetcher/1 <script>alert(1)</script>"


@pytest.fixture
def upload(upload):
    return partial(upload, mine=False)


def url(site, view, *arguments):
    return reverse(view, args=[site.slug, *arguments])


def sessions(site):
    return sum(site.segments.values_list("session_count", flat=True))


@pytest.fixture
def notices(rf, owner):
    def render(site):
        request = rf.get("/")
        request.user, request.is_owner = owner, True
        return Template("{% load log_notices %}{% log_notices site %}").render(RequestContext(request, {"site": site}))

    return render


def test_files_sent_one_by_one_are_mined_once_at_the_end(owner_client, site):
    for name, content in [("a.log", LOG), ("again.log", LOG), ("bad.png", b"\x89PNG\r\n\x1a\n" + bytes(99))]:
        answer = owner_client.post(url(site, "logs:upload"), {"files": SimpleUploadedFile(name, content), "more": ""})
        assert answer.json() == {"files": [{"name": name, "error": "", "repeat": name == "again.log"}]}
        work(site)
    assert not site.runs.exists()
    assert owner_client.post(url(site, "logs:upload"), {"repeats": 1}).url == url(site, "dashboard:overview")
    work(site)
    assert site.runs.get().session_count == 12
    overview = owner_client.get(url(site, "dashboard:overview")).text
    assert "not added again" in overview
    assert "bad.png</a> could not be read" in overview


def test_baskets_can_be_uploaded_to_an_empty_site(owner_client, site):
    owner_client.post(url(site, "logs:upload"), {"files": SimpleUploadedFile("b.csv", b"a,b\na,c\n"), "baskets": "on"})
    work(site)
    assert sessions(site) == 2
    assert "2 lines gave 2 baskets" in owner_client.get(url(site, "logs:files")).text
    assert owner_client.get(url(site, "logs:file", site.files.get().id)).context["figure"]


def test_the_sample_never_mixes_with_real_logs(owner_client, site, monkeypatch):
    monkeypatch.setattr("weblogmine.engine.simulate.sample.sample_log", lambda: log_of([["/made-up"]]))
    owner_client.post(url(site, "logs:sample"))
    assert site.files.get().name == SAMPLE_NAME
    owner_client.post(url(site, "logs:upload"), {"files": SimpleUploadedFile("a.log", LOG)})
    owner_client.post(url(site, "logs:sample"))
    assert site.files.get().name == "a.log"


def test_a_file_accounts_for_its_lines_with_masked_samples(client, viewer, site, upload):
    extra = [line("/a?token=s3cr3t", client="203.0.113.77", agent=ROBOT), line("/feed/?key=s3cr3t"), *visit(["/a"])]
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("access.log", LOG + "".join([*extra, extra[2]]).encode())
        members.writestr("notes.txt", "Nothing to see.\n")
    file = upload(site, archive.getvalue(), "logs.zip")
    client.force_login(viewer)
    page = client.get(url(site, "logs:file", file.id))
    skipped = {row.reason: row for row in page.context["skipped"]}
    assert {reason: row.lines for reason, row in skipped.items()} == {
        "asset": 25,
        "robot_agent": 1,
        "feed": 1,
        "duplicate": 1,
    }
    assert all(row.samples for row in skipped.values())
    bars = page.context["figure"]["data"][0]
    assert (bars["x"][0], bars["base"][-2], bars["x"][-1]) == (53, 25, 25)
    assert "notes.txt" in page.text
    assert [text for text in ("s3cr3t", "203.0.113.77", "<script>alert") if text in page.text] == []


@pytest.mark.parametrize("content", [LOG, gzip.compress(LOG)], ids=["plain", "packed"])
def test_an_owner_downloads_what_was_uploaded(owner_client, site, upload, content):
    answer = owner_client.get(url(site, "logs:download", upload(site, content, 'a"b.log').id))
    assert answer.getvalue() == content
    assert answer["Content-Disposition"] == 'attachment; filename="a\\"b.log"'


def test_only_owners_change_or_download_and_outsiders_see_nothing(client, viewer, outsider, site, upload):
    file = upload(site, LOG)
    client.force_login(viewer)
    assert client.get(url(site, "logs:download", file.id)).status_code == 403
    for address in (
        url(site, "logs:delete", file.id),
        *(url(site, f"logs:{v}") for v in ("upload", "sample", "split")),
    ):
        assert client.post(address).status_code == 403
    client.force_login(outsider)
    theirs = Site.objects.get(name="example.org")
    for view in ("logs:file", "logs:download"):
        assert {client.get(url(place, view, file.id)).status_code for place in (site, theirs)} == {404}


def test_deleting_a_file_restores_the_earlier_sessions(owner_client, site, upload):
    upload(site, LOG)
    later = upload(site, log_of([["/c"]], NOON + timedelta(1)))
    owner_client.post(url(site, "logs:delete", later.id))
    work(site)
    assert sessions(site) == 12


def test_the_calendar_shows_missing_days(owner_client, site, upload):
    upload(site, b"".join(log_of([["/a"]], NOON + timedelta(day)) for day in (0, 1, 4, 25)))
    page = owner_client.get(url(site, "logs:files"))
    assert "4 days covered, 22 missing" in page.text
    assert "12 Mar 2026 – 13 Mar 2026" in page.text
    march, _ = (days for _, days in page.context["months"])
    assert [day.shade for day in march if day][8:14] == ["", "shade-4", "shade-4", "missing", "missing", "shade-4"]


def test_excluded_sessions_page_across_days_and_can_be_overruled(owner_client, site, upload):
    moments = [NOON + timedelta(day, seconds=n) for day in range(3) for n in range(11)]
    robots = [line("/r", moment, f"192.0.2.{moment.second}", agent=ROBOT) for moment in moments]
    upload(site, LOG + "".join([*robots, line("/r", NOON - timedelta(1), agent="curl/8")]).encode())
    assert [session.started for session in Excluded(site)[9:25]] == moments[::-1][9:25]
    page = owner_client.get(url(site, "logs:excluded"), {"first": "2026-03-10", "last": "nonsense"})
    assert page.context["agents"] == [{"agent": ROBOT, "sessions": 33, "total": 33}]
    assert "<script>alert" not in page.text

    owner_client.post(url(site, "sites:add_entry"), {"field": "always_people", "entry": f'"{ROBOT}"'})
    work(site)
    assert sessions(site) == 45
    assert [session.agent for session in Excluded(site)[0:9]] == ["curl/8"]


def test_notices_name_what_the_latest_log_lacks(site, upload, notices):
    upload(site, LOG)
    assert notices(site).strip() == ""
    common = [line(f"/{n}", NOON + timedelta(1), f"192.0.2.{n}").partition(' "-"')[0] + "\n" for n in range(30)]
    upload(site, "".join(common).encode())
    assert [text in notices(site) for text in ("no referrers or user agents", "hides")] == [True, False]
    hidden = [line("/a", NOON + timedelta(2), "10.0.0.1", "/b", agent=f"{BROWSER} {n}") for n in range(30)]
    upload(site, "".join(hidden).encode())
    assert [text in notices(site) for text in ("no referrers", "$http_x_forwarded_for")] == [False, True]


@pytest.fixture
def two_hosts(site, upload):
    lines = [b"www.example.com:443 " + text for text in LOG.splitlines(keepends=True)]
    upload(site, b"".join(lines) + "".join(f"blog.example.com:443 {text}" for text in visit(["/post"])).encode())


def test_another_host_becomes_an_alias(owner_client, site, two_hosts, notices):
    assert "blog.example.com" in notices(site)
    owner_client.post(url(site, "sites:add_entry"), {"field": "hosts", "entry": "blog.example.com"})
    work(site)
    site.refresh_from_db()
    assert (site.hosts, sessions(site)) == (["example.com", "blog.example.com"], 13)
    assert "blog.example.com" not in notices(site)


def test_another_host_becomes_a_site(owner_client, owner, site, two_hosts):
    owner_client.post(url(site, "logs:split"), {"entry": "blog.example.com"})
    blog = Site.objects.get(name="blog.example.com", memberships__user=owner)
    work(blog)
    assert (sessions(site), blog.runs.get().session_count) == (12, 1)
    assert blog.files.get().original.startswith(blog.folder)
