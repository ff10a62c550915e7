from datetime import timedelta
from io import BytesIO

import pytest

from apps.jobs.inline import work
from apps.jobs.outcomes import cancel, retry
from apps.jobs.runner import run_job
from apps.logs.services import add_file
from apps.mining.results import rules_frame
from apps.sites.services import create_site
from tests.logs import NOON, log_of

DAYS = [[["/a", "/b"]] * 30 + [["/c"]] * 9, [["/c", "/d"]] * 30 + [["/a"]] * 9]


def site_with_logs(name):
    site = create_site(name=name)
    for number, sessions in enumerate(DAYS):
        add_file(site, name=f"{number}.log", stream=BytesIO(log_of(sessions, NOON + timedelta(number))))
    return site


@pytest.mark.django_db
def test_cancelling_and_retrying_every_job_changes_no_result():
    calm, disturbed = site_with_logs("calm"), site_with_logs("disturbed")
    work(calm)
    kinds = set()
    while job := disturbed.jobs.ready().first():
        cancel(job)
        retry(disturbed.jobs.filter(state="cancelled").latest("id"))
        assert not disturbed.jobs.filter(state="cancelled").exists()
        run_job(job.id)
        kinds.add(job.kind)
    assert kinds >= {"parse", "sessionise", "remine", "mine", "merge", "rules", "advise", "publish"}
    assert not disturbed.jobs.exclude(state="done").exists()
    assert rules_frame(disturbed.runs.get(error="")).equals(rules_frame(calm.runs.current()))
    assert rules_frame(calm.runs.current()).height
