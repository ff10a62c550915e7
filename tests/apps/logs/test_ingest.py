import errno
import gzip
import json
from datetime import timedelta
from io import BytesIO

import polars as pl
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from apps.jobs.inline import work
from apps.jobs.outcomes import cancel, retry
from apps.logs.models import Session
from apps.logs.originals import original_blocks
from apps.logs.services import add_file, delete_file, refresh_site
from apps.sites.models import Site
from apps.sites.services import delete_site
from apps.sites.storage import AtomicFileStorage, names_in, read_bytes
from tests.logs import NOON, line, log_of, visit
from tests.results import results, session_pages

DAY = timedelta(days=1)
SESSIONS = [["/a", "/b"], ["/a", "/b", "/c"], ["/b", "/c"], ["/a", "/b"]]


@pytest.fixture
def write(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


def rows(output):
    return [json.loads(row) for row in output.splitlines()]


@pytest.mark.django_db(transaction=True)
def test_ingest_creates_the_site_and_a_repeat_changes_nothing(command, write):
    paths = [write(f"{day}.log", log_of(SESSIONS, NOON + day * DAY)) for day in range(3)]
    assert "has 12 sessions" in command("ingest", "My Site", *paths)
    assert "already added" in command("ingest", "My Site", paths[0])
    sessions = rows(command("export", "my-site", "sessions", "--format", "jsonl"))
    assert [session["pages"] for session in sessions] == SESSIONS * 3
    assert sessions[0]["start"] == "2026-03-10T12:00:00Z"


@pytest.mark.parametrize(
    ("options", "content", "report"),
    [
        ([], line("/a").encode(), ["1 line, 1 page view by people", "has 1 session."]),
        ([], log_of([["/a"], ["/b"]]), ["4 lines, 2 page views by people", "has 2 sessions."]),
        (["--baskets"], b"a b\n", ["1 line, 1 used", "has 1 basket."]),
    ],
)
def test_ingest_counts_in_singular_and_plural(command, write, options, content, report):
    printed = command("ingest", "site", *options, write("file", content))
    assert all(words in printed for words in report), printed


def test_bad_files_are_named_and_the_rest_go_on(command, write, tmp_path):
    paths = [write("empty.log", b""), tmp_path / "absent.log", write("good.log", log_of(SESSIONS)), tmp_path]
    with pytest.raises(CommandError) as refusal:
        command("ingest", "site", *paths)
    assert "empty.log: " in str(refusal.value)
    assert "absent.log: No such file" in str(refusal.value)
    assert session_pages(Site.objects.get()) == SESSIONS
    with pytest.raises(CommandError, match=r"empty\.log"):
        command("ingest", "site", paths[0])


def test_baskets_count_once_however_they_are_packed_and_never_mix_with_logs(command, write):
    baskets = b"1 2\n1 2\n2 3\n"
    with pytest.raises(CommandError):
        command("ingest", "shop", write("a.dat", baskets))
    command("ingest", "shop", "--baskets", write("a.dat", baskets), write("a.dat.gz", gzip.compress(baskets)))
    assert session_pages(Site.objects.get()) == [["1", "2"], ["1", "2"], ["2", "3"]]
    files = rows(command("export", "shop", "files", "--format", "jsonl"))
    assert [(file["page_views"], file["skipped"]) for file in files] == [(3, {}), (0, {"duplicate": 3})]
    with pytest.raises(CommandError, match="holds baskets"):
        command("ingest", "shop", write("access.log", log_of(SESSIONS)))


def test_a_session_crosses_files_and_belongs_to_the_one_it_starts_in(site, upload):
    lines = visit(["/a", "/b", "/c"], NOON + timedelta(hours=11, minutes=59))
    upload(site, "".join(lines[4:]).encode(), "wednesday.log")
    tuesday = upload(site, "".join(lines[:4]).encode(), "tuesday.log")
    session = Session.objects.get()
    assert (session.steps, session.file) == ([("/a", 0), ("/b", 40), ("/c", 80)], tuesday)


def test_shared_views_go_to_the_first_file_and_pass_on_when_it_is_deleted(site, upload):
    morning = upload(site, log_of(SESSIONS[:2]))
    evening = upload(site, log_of(SESSIONS))
    assert (morning.page_views, evening.page_views, evening.skipped["duplicate"]) == (5, 4, 5)
    delete_file(morning)
    work(site)
    evening.refresh_from_db()
    assert evening.page_views == 9
    assert evening.lines == evening.page_views + sum(evening.skipped.values())


def test_deleting_a_file_restores_the_earlier_results(site, upload, django_capture_on_commit_callbacks):
    upload(site, log_of(SESSIONS * 3))
    before = results(site)
    added = upload(site, log_of([["/x", "/y"]] * 9, NOON + DAY))
    assert results(site) != before
    with django_capture_on_commit_callbacks(execute=True):
        delete_file(added)
    work(site)
    assert results(site) == before
    assert len(names_in(site.path("originals"))) == len(names_in(site.path("pieces"))) == 1


def test_a_new_day_leaves_older_days_alone(site, upload):
    for day in range(5):
        before = dict(site.segments.values_list("day", "id"))
        upload(site, log_of(SESSIONS, NOON + day * DAY))
    after = dict(site.segments.values_list("day", "id"))
    assert [after[day] == before[day] for day in sorted(before)] == [True, True, True, False]


def test_a_changed_setting_reads_the_stored_files_again(site, upload):
    upload(site, log_of([["/", "/product/1", "/cart"]]))
    site.page_groups = ["/product/*"]
    site.save()
    refresh_site(site)
    work(site)
    assert session_pages(site) == [["/", "/product/*", "/cart"]]


def test_only_the_original_holds_addresses_and_query_values(site, upload):
    content = line("/a?token=s3cr3t", client="203.0.113.77", referrer="https://other.example/private").encode()
    file = upload(site, content)
    assert b"".join(original_blocks(file)) == content
    frames = [name for name in names_in(site.folder) if name.endswith(".parquet")]
    derived = repr([file.summary, *Session.objects.values(), *(pl.read_parquet(read_bytes(n)).rows() for n in frames)])
    assert "/a" in derived
    assert not [secret for secret in ("s3cr3t", "203.0.113.77", "private") if secret in derived]


@pytest.mark.parametrize("folder", ["originals", "pieces", "segments"])
def test_a_full_disk_is_named_and_loses_nothing(command, write, monkeypatch, folder):
    command("ingest", "site", write("1.log", log_of(SESSIONS)))
    second, save = write("2.log", log_of(SESSIONS, NOON + DAY)), AtomicFileStorage._save

    def full(storage, name, content):
        if f"/{folder}/" in name:
            raise OSError(errno.ENOSPC, "No space left on device")
        return save(storage, name, content)

    with monkeypatch.context() as patch, pytest.raises(CommandError, match="disk is full"):
        patch.setattr(AtomicFileStorage, "_save", full)
        command("ingest", "site", second)
    assert session_pages(Site.objects.get()) == SESSIONS
    command("ingest", "site", second)
    assert session_pages(Site.objects.get()) == SESSIONS * 2


def test_deleting_a_site_removes_its_files(site, upload):
    upload(site, log_of(SESSIONS))
    assert names_in(site.folder)
    delete_site(site)
    assert names_in(site.folder) == []
    assert not Session.objects.exists()


def test_retrying_an_old_job_leaves_a_file_that_has_since_been_read(site, upload):
    content = log_of(SESSIONS)
    add_file(site, name="access.log", stream=BytesIO(content))
    cancel(old := site.jobs.get(kind="parse"))
    file = upload(site, content)
    site.files.update(original="")
    retry(old)
    work(site)
    file.refresh_from_db()
    assert (file.state, session_pages(site)) == ("read", SESSIONS)


def test_site_names_in_any_script_stay_apart(command, write):
    for name in ("日本語", "site", "日本語"):
        command("ingest", name, write("access.log", log_of(SESSIONS)))
    assert sorted(Site.objects.values_list("slug", flat=True)) == ["site", "日本語"]


def test_a_mistyped_path_leaves_no_site_behind(db, command, tmp_path):
    with pytest.raises(CommandError, match=r"nope\.log: No such file"):
        command("ingest", "shop", tmp_path / "nope.log")
    assert not Site.objects.exists()


def test_a_dead_link_to_a_download_is_advice(db, command, write):
    clients = [f"192.0.2.{number}" for number in range(1, 9)]
    lines = [text for client in clients for text in visit(["/", "/tools"], client=client)]
    lines += [line("/tool-1.2.zip", NOON + timedelta(minutes=1), client, "/tools", 404) for client in clients]
    command("ingest", "shop", write("access.log", "".join(lines).encode()))
    command("mine", "shop")
    advice = rows(command("export", "shop", "advice", "--format", "jsonl"))
    assert [(item["kind"], item["source"], item["target"]) for item in advice] == [
        ("broken_link", "/tools", "/tool-1.2.zip")
    ]


def test_small_files_share_a_job_but_each_keeps_its_own_account(db, command, write):
    logs = [log_of([pages], NOON + number * timedelta(hours=1)) for number, pages in enumerate(SESSIONS)]
    logs[1] += line("/feed/", client="198.18.0.1").encode()
    paths = [write(f"{number}.log", log) for number, log in enumerate(logs)]
    paths.insert(2, write("error.log", b"2026/03/10 12:00:00 [error] 7#7: open() failed\n"))
    with pytest.raises(CommandError, match=r"error\.log"):
        command("ingest", "shop", *paths)
    site = Site.objects.get()
    files = rows(command("export", "shop", "files", "--format", "jsonl"))
    assert [(file["page_views"], file["skipped"]) for file in files] == [
        (2, {"asset": 2}),
        (3, {"asset": 3, "feed": 1}),
        (2, {"asset": 2}),
        (2, {"asset": 2}),
    ]
    assert "/feed/" in site.files.get(name="1.log").summary["samples"]["feed"][0]
    assert site.jobs.filter(kind="parse").count() == 1
    # The visitor and the stylesheet are the same in every file, and none may lean on another's copy.
    delete_file(site.files.get(name="0.log"))
    work(site)
    assert session_pages(site) == SESSIONS[1:]


def test_a_small_file_whose_original_is_lost_fails_alone(site):
    files = [
        add_file(site, name="access.log", stream=BytesIO(log_of([pages], NOON + DAY * day)))[0]
        for day, pages in enumerate(SESSIONS)
    ]
    default_storage.delete(files[0].original)
    work(site)
    assert list(site.files.values_list("state", flat=True)) == ["failed", "read", "read", "read"]
    assert session_pages(site) == SESSIONS[1:]
