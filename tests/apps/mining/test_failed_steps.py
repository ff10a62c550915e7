import pytest
from django.core.management import CommandError

from apps.jobs.inline import work
from apps.logs.services import refresh_site
from tests.logs import log_of


def test_failed_advice_is_reported_and_tried_again(site, upload, command, monkeypatch):
    upload(site, log_of([["/a", "/b"]] * 3), mine=False)
    with monkeypatch.context() as patch, pytest.raises(CommandError, match="Working out advice failed"):
        patch.setattr("apps.advice.reviewing.advise", None)
        command("mine", site.slug)
    refresh_site(site)
    work(site)
    assert site.runs.current().review.session_count == 3
