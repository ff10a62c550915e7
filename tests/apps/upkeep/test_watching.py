import gzip
import os
import time
from datetime import timedelta

import pytest

from apps.jobs.inline import work
from apps.jobs.queue import enqueue
from apps.logs.services import LOGS_GROUP, delete_file
from apps.upkeep import watching
from apps.upkeep.schedule import tick
from apps.upkeep.watching import check_pattern
from tests.logs import NOON, log_of
from tests.results import session_pages
from weblogmine.engine.errors import InputError

SESSIONS = [["/a", "/b"], ["/c"], ["/d", "/e"]]


@pytest.fixture
def folder(site, settings, tmp_path):
    settings.WATCH_ROOT = str(tmp_path / "root")
    (tmp_path / "root").mkdir()
    site.watch_pattern = "access.log*"
    site.save()
    return tmp_path / "root"


def settle(path, content=None):
    if content is not None:
        path.write_bytes(content)
    os.utime(path, (time.time() - 600,) * 2)


def look(site, nightly=False):
    if nightly:
        enqueue(site, "watch", group=LOGS_GROUP, growing=True)
    else:
        tick()
    work(site)
    return session_pages(site)


def test_a_log_is_stored_once_through_growth_renaming_and_compression(site, folder):
    live = folder / "access.log"
    settle(live, log_of(SESSIONS[:1]))
    assert look(site) == SESSIONS[:1]
    assert site.runs.current().session_count == 1

    live.write_bytes(log_of(SESSIONS)[: len(log_of(SESSIONS[:2])) + 120])
    assert look(site) == SESSIONS[:1]
    assert look(site, nightly=True) == SESSIONS[:2]

    live.write_bytes(log_of(SESSIONS))
    settle(live.rename(folder / "access.log.1"))
    assert look(site, nightly=True) == SESSIONS

    settle(folder / "access.log.2.gz", gzip.compress(log_of(SESSIONS)))
    assert look(site) == SESSIONS
    assert [(file.name, file.lines) for file in site.files.all()] == [("access.log.1", 10)]


def test_an_archive_still_being_written_waits(site, folder):
    packed = gzip.compress(log_of(SESSIONS))
    (folder / "access.log.gz").write_bytes(packed[:60])
    assert look(site) == look(site, nightly=True) == []
    assert not site.files.exists()
    settle(folder / "access.log.gz", packed)
    assert look(site) == SESSIONS


def test_a_damaged_archive_is_shown_as_refused(site, folder):
    settle(folder / "access.log.gz", gzip.compress(log_of(SESSIONS))[:60])
    look(site)
    assert "cut short" in site.files.get().error


def test_a_deleted_file_stays_deleted(site, folder):
    settle(folder / "access.log", log_of(SESSIONS))
    look(site)
    delete_file(site.files.get())
    assert look(site, nightly=True) == []


def test_an_admins_own_upload_is_never_replaced(site, folder, upload):
    upload(site, log_of(SESSIONS[:1]), "mine.log")
    for sessions in (SESSIONS[:1], SESSIONS):
        settle(folder / "access.log", log_of(sessions))
        look(site, nightly=True)
    assert [file.name for file in site.files.all()] == ["mine.log", "access.log"]


def test_a_new_log_with_an_old_files_number_need_not_wait_for_the_night(site, folder):
    settle(folder / "access.log", log_of(SESSIONS[:1]))
    look(site)
    settle(folder / "access.log", log_of(SESSIONS[1:2], NOON + timedelta(days=1)))
    assert look(site) == SESSIONS[:2]


def test_a_growing_file_of_baskets_is_never_counted_twice(site, folder, upload):
    upload(site, b"x y\n", "first.txt", baskets=True)
    for content in (b"a b\n", b"a b\nc d\n"):
        settle(folder / "access.log", content)
        enqueue(site, "watch", group=LOGS_GROUP, growing=True)
        enqueue(site, "nightly", group=LOGS_GROUP, mine=True)
        work(site)
    assert site.runs.current().session_count == 3


def test_a_pattern_that_finds_nothing_is_reported_and_holds_nothing_up(site, folder):
    look(site, nightly=True)
    assert "No log matches access.log*" in site.jobs.get(state="failed").error
    settle(folder / "access.log", log_of(SESSIONS))
    assert look(site) == SESSIONS


def test_a_file_that_fails_holds_up_no_later_one(site, folder, monkeypatch):
    def refuse_the_long_one(size):
        if size > 5000:
            raise InputError("too large")

    monkeypatch.setattr(watching, "check_size", refuse_the_long_one)
    settle(folder / "access.log.1", log_of(SESSIONS * 9))
    assert look(site) == look(site) == []
    assert site.jobs.filter(state="failed").count() == 1
    time.sleep(0.02)
    settle(folder / "access.log", log_of(SESSIONS))
    assert look(site) == SESSIONS


def test_links_out_of_the_root_and_pipes_are_not_read(site, folder):
    settle(folder.parent / "private.log", log_of(SESSIONS))
    (folder / "access.log").symlink_to(folder.parent / "private.log")
    os.mkfifo(folder / "access.log.pipe")
    assert look(site, nightly=True) == []


@pytest.mark.parametrize("pattern", ["/var/log/*", "../*", "a/../../b", ".", "a**"])
def test_patterns_stay_inside_the_root(pattern):
    with pytest.raises(InputError):
        check_pattern(pattern)
