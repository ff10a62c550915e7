from datetime import timedelta

import pytest
from django.utils import timezone

from apps.jobs.inline import work
from apps.sites.models import Site
from apps.upkeep.models import DigestState
from apps.upkeep.schedule import tick
from tests.apps.upkeep.test_schedule import pass_a_night
from tests.logs import NOON, line, log_of

DAY = timedelta(days=1)


@pytest.fixture
def morning(site, owner, viewer, settings, mailoutbox):
    """Passes a night and returns its mail."""
    settings.MAIL_ENABLED = True
    site.memberships.filter(user=owner).update(wants_digest=True)

    def wake():
        mailoutbox.clear()
        pass_a_night(site)
        tick()
        work(site)
        return mailoutbox

    return wake


def test_news_is_told_once_to_those_who_asked(site, upload, morning):
    errors = (line("/gone", NOON + timedelta(seconds=90), f"198.18.0.{n}", "/b", 404) for n in range(1, 31))
    upload(site, log_of([["/a", "/b"]] * 100 + [["/c", "/d"]] * 100) + "".join(errors).encode(), mine=False)
    upload(site, b"", "empty.log", mine=False)
    (mail,) = morning()
    assert (mail.to, mail.subject) == (["owner@example.com"], "example.com: failures, new advice")
    assert "- Fix the link to /gone on /b" in mail.body
    assert "- empty.log: " in mail.body
    assert morning() == []

    upload(site, log_of([["/a", "/e"]] * 200 + [["/c", "/d"]] * 100, NOON + DAY), mine=False)
    (mail,) = morning()
    assert "- Weaker: /a → /b (confidence 100%, now 33%)" in mail.body
    assert "/gone" not in mail.body


@pytest.mark.parametrize(("interval", "told"), [(1, True), (7, False)])
def test_silence_is_judged_by_how_often_logs_came(site, upload, morning, interval, told):
    for number in range(3):
        file = upload(site, log_of([["/a"]], NOON + number * DAY), mine=False)
        site.files.filter(id=file.id).update(uploaded=timezone.now() - (2.5 + number * interval) * DAY)
    DigestState.objects.create(site=site, sent=timezone.now() - DAY)
    assert [mail.subject for mail in morning()] == ["example.com: logs have stopped"] * told
    assert morning() == []


def test_news_survives_the_removal_of_the_runs_that_it_came_from(site, upload, morning):
    Site.objects.filter(id=site.id).update(keep_runs=2)
    site.refresh_from_db()
    errors = (line("/gone", NOON + timedelta(seconds=90), f"198.18.0.{n}", "/b", 404) for n in range(1, 31))
    upload(site, log_of([["/a", "/b"]] * 100 + [["/c", "/d"]] * 100) + "".join(errors).encode())
    assert "/gone" in morning()[0].body

    upload(site, log_of([["/a", "/e"]] * 200 + [["/c", "/d"]] * 100, NOON + DAY))
    for number in (2, 3):
        upload(site, log_of([["/c", "/d"]], NOON + number * DAY))
    (mail,) = morning()
    assert "- Weaker: /a → /b" in mail.body
    assert "/gone" not in mail.body
    morning()
    assert site.runs.count() == 2
