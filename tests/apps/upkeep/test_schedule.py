import os
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from apps.jobs.inline import work
from apps.jobs.lease import LeaseLostError, claim
from apps.jobs.outcomes import cancel
from apps.jobs.queue import enqueue
from apps.logs.services import refresh_site
from apps.sites.models import Site
from apps.sites.storage import names_in, write_bytes
from apps.upkeep.schedule import last_night, mining_is_due, tick
from apps.upkeep.tidying import tidy
from tests.logs import BROWSER, log_of
from tests.results import session_pages

SESSIONS = [["/a", "/b"]] * 4


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def pass_a_night(site, **changes):
    Site.objects.filter(id=site.id).update(last_scheduled=timezone.now() - timedelta(days=9), **changes)
    tick()
    tick()
    work(site)
    site.refresh_from_db()


@pytest.mark.parametrize(
    ("zone", "now", "expected"),
    [
        ("Asia/Tokyo", "2026-03-10 17:30", "2026-03-10 17:30"),
        ("Asia/Tokyo", "2026-03-10 17:29", "2026-03-09 17:30"),
        # 02:30 does not occur on the first of these days, and occurs twice on the second.
        ("Europe/Berlin", "2026-03-29 12:00", "2026-03-29 01:30"),
        ("Europe/Berlin", "2026-10-25 01:45", "2026-10-25 00:30"),
    ],
)
def test_nights_follow_the_sites_clock(zone, now, expected):
    assert last_night(Site(time_zone=zone, schedule_time=time(2, 30)), at(now)).astimezone(UTC) == at(expected)


@pytest.mark.parametrize(
    ("schedule", "last", "due"),
    [("nightly", "03-10", True), ("weekly", "03-10", False), ("weekly", "03-08", True), ("never", "01-01", False)],
)
def test_weekly_means_monday_even_if_it_was_missed(schedule, last, due):
    wednesday = at("2026-03-11 04:00")
    assert mining_is_due(Site(schedule=schedule, last_scheduled=at(f"2026-{last} 04:00")), wednesday) is due


def test_missed_nights_are_caught_up_once_and_nothing_new_costs_nothing(site, upload):
    upload(site, log_of(SESSIONS), mine=False)
    tick()
    assert not site.jobs.unfinished().exists()
    pass_a_night(site)
    assert list(site.runs.published().values_list("trigger", "session_count")) == [("schedule", 4)]
    segments = list(site.segments.values_list("id"))
    pass_a_night(site)
    assert site.runs.count() == 1
    assert list(site.segments.values_list("id")) == segments


def test_by_default_no_upload_is_ever_removed(site, upload):
    upload(site, log_of(SESSIONS, at("2001-01-01")))
    site.files.update(uploaded=at("2001-01-02"))
    pass_a_night(site)
    assert session_pages(site) == SESSIONS
    assert names_in(site.path("originals"))


def test_removing_originals_keeps_sessions_even_when_settings_change(site, upload):
    upload(site, log_of(SESSIONS))
    site.files.update(uploaded=timezone.now() - timedelta(days=8))
    pass_a_night(site, keep_originals_days=7, excluded_pages=["/a"])
    assert names_in(site.path("originals")) == []
    assert session_pages(site) == SESSIONS


def test_old_sessions_go_with_their_files_and_runs(site, upload):
    old, recent = timezone.now() - timedelta(days=40), timezone.now() - timedelta(days=2)
    upload(site, log_of([["/old", "/older"]], old), "old.log")
    upload(site, log_of([["/old"]], old + timedelta(days=1)) + log_of(SESSIONS, recent), "mixed.log")
    pass_a_night(site, keep_sessions_days=30)
    assert session_pages(site) == SESSIONS
    assert [(file.name, file.skipped["expired"]) for file in site.files.all()] == [("mixed.log", 1)]
    pass_a_night(site)
    assert [run.session_count for run in site.runs.all()] == [4]
    assert len(names_in(site.path("segments"))) == site.segments.count()


def test_a_file_that_a_wrong_setting_has_just_had_refused_keeps_its_original(site, upload):
    right = "$msec|$status|$remote_addr|$request|$http_user_agent"
    Site.objects.update(server_format=right)
    upload(site, f"1773144000.000|200|192.0.2.1|GET /a HTTP/1.1|{BROWSER}\n".encode())
    site.files.update(uploaded=timezone.now() - timedelta(days=8))
    Site.objects.update(server_format="")
    refresh_site(site)
    work(site)
    assert site.files.get().state == "refused"
    pass_a_night(site, keep_originals_days=7)
    pass_a_night(site, server_format=right)
    assert session_pages(site) == [["/a"]]
    pass_a_night(site)
    assert names_in(site.path("originals")) == []


def test_a_file_that_stays_refused_loses_its_original_in_the_end(site, upload):
    upload(site, b"192.0.2.1 is no log line\n")
    long_ago = timezone.now() - timedelta(days=8)
    site.files.update(uploaded=long_ago)
    site.jobs.update(finished=long_ago)
    pass_a_night(site, keep_originals_days=7)
    assert names_in(site.path("originals")) == []


def test_old_drafts_of_killed_uploads_go(site, upload, settings):
    stored = Path(default_storage.path(upload(site, log_of(SESSIONS)).original))
    old = [stored.with_name(".old"), Path(settings.FILE_UPLOAD_TEMP_DIR, "old.upload")]
    fresh = stored.with_name(".fresh")
    for path in (*old, fresh):
        path.write_text("192.0.2.1")
    for path in (*old, stored):
        os.utime(path, (0, 0))
    pass_a_night(site)
    assert [path.exists() for path in (*old, fresh, stored)] == [False, False, True, True]


def test_a_cancelled_tidy_spares_what_the_next_job_is_writing(site):
    job = claim(enqueue(site, "tidy", group="logs").id, site.id)
    cancel(job)
    write_bytes(site.path("segments", "new.parquet"), b"")
    with pytest.raises(LeaseLostError):
        tidy(job)
    assert names_in(site.path("segments"))
