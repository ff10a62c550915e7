import errno
import subprocess
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.urls import reverse
from django.utils import timezone

from apps.jobs import queue
from apps.jobs.inline import work
from apps.jobs.kinds import JobKind, job_kinds
from apps.jobs.lease import LeaseLostError, claim, finishing
from apps.jobs.models import Job
from apps.jobs.outcomes import MAX_INTERRUPTIONS, cancel, fail, retry
from apps.jobs.progress import stage_progress
from apps.jobs.queue import enqueue
from apps.jobs.runner import run_job
from apps.jobs.sweeper import sweep
from weblogmine.engine.errors import InputError


@pytest.fixture
def steps(monkeypatch):
    """Kinds of job that note their name when they run, or raise what `steps.faults` holds for it."""

    class Steps(list):
        faults = {}

        def __call__(self, job, name):
            if name in self.faults:
                raise self.faults[name]
            self.append(name)

    recorder = Steps()
    monkeypatch.setattr(queue, "step", recorder, raising=False)
    monkeypatch.setitem(job_kinds(), "step", JobKind("Stepping", "apps.jobs.queue.step"))
    monkeypatch.setitem(job_kinds(), "solo", JobKind("Solo", "apps.jobs.queue.step", alone=True))
    return recorder


def add(site, name, stage=0, kind="step"):
    return enqueue(site, kind, group="g", stage=stage, name=name)


def states(site):
    return list(site.jobs.order_by("id").values_list("state", flat=True))


def let_lease_lapse():
    Job.objects.update(heartbeat=timezone.now() - timedelta(hours=1))


def test_stages_run_in_order_however_often_they_are_delivered(site, steps):
    jobs = [add(site, "merge", 1), add(site, "a"), add(site, "b")]
    for job in jobs * 3:
        run_job(job.id)
    assert steps == ["a", "b", "merge"]


def test_a_waiting_job_is_not_queued_twice_but_a_running_one_is(site, steps):
    first = add(site, "cut", kind="solo")
    assert add(site, "cut", kind="solo") == first
    claim(first.id, site.id)
    second = add(site, "cut", kind="solo")
    assert second != first
    assert claim(second.id, site.id) is None


def test_an_attempt_that_lost_its_lease_cannot_write(site, steps):
    slow = claim(add(site, "a").id, site.id)
    sweep()
    assert states(site) == ["running"]
    let_lease_lapse()
    sweep()
    assert claim(slow.id, site.id).attempt == 2
    with pytest.raises(LeaseLostError), finishing(slow):
        add(site, "follower")
    assert states(site) == ["running"]


def test_a_dead_process_on_this_machine_is_noticed_at_once(site, steps):
    job = claim(add(site, "a").id, site.id)
    with subprocess.Popen(["true"]) as ended:
        Job.objects.update(worker=f"{job.worker.rpartition(':')[0]}:{ended.pid}")
    work(site)
    assert steps == ["a"]


def test_a_job_that_keeps_killing_its_worker_is_given_up(site, steps):
    job = add(site, "a")
    for _ in range(MAX_INTERRUPTIONS):
        assert claim(job.id, site.id)
        let_lease_lapse()
        sweep()
    assert states(site) == ["failed"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (InputError("Raise the support."), "Raise the support."),
        (OSError(errno.ENOSPC, "No space left on device"), "The disk is full"),
        (FileNotFoundError("cache/part"), "re-mine instead"),
        (KeyError("192.0.2.1"), "Unexpected KeyError;"),
    ],
)
def test_a_failure_stops_later_stages_and_a_retry_revives_them(site, steps, owner_client, fault, message):
    steps.faults["a"] = fault
    add(site, "a")
    later = add(site, "merge", 1)
    work(site)
    assert states(site) == ["failed", "cancelled"]
    page = owner_client.get(reverse("jobs:list", args=[site.slug])).text
    assert message in page
    assert "Failed (1)" in page

    steps.faults.clear()
    owner_client.post(reverse("jobs:retry", args=[site.slug, later.id]))
    work(site)
    assert steps == ["a", "merge"]


@pytest.mark.parametrize("retried", range(4))
def test_parts_that_failed_side_by_side_come_back_with_any_retry(site, steps, retried):
    jobs = [add(site, "a"), add(site, "b"), add(site, "c"), add(site, "merge", 1)]
    for running in [claim(job.id, site.id) for job in jobs[:2]]:
        fail(running, "The disk is full.")
    assert states(site) == ["failed", "failed", "cancelled", "cancelled"]
    retry(site.jobs.get(id=jobs[retried].id))
    work(site)
    assert steps == ["a", "b", "c", "merge"]


def test_cancelling_one_part_stops_the_rest_but_not_unrelated_work(site, steps):
    first, *_ = [add(site, name) for name in "abc"]
    enqueue(site, "step", group="other", name="other")
    cancel(first)
    work(site)
    assert steps == ["other"]


@pytest.mark.django_db(transaction=True)
def test_losing_the_database_requeues(site, steps):
    steps.faults["a"] = OperationalError("server closed the connection")
    run_job(add(site, "a").id)
    assert states(site) == ["queued"]


def test_cancelling_a_running_job_discards_its_writes(site, steps, owner_client):
    job = claim(add(site, "a").id, site.id)
    owner_client.post(reverse("jobs:cancel", args=[site.slug, job.id]))
    with pytest.raises(LeaseLostError), finishing(job):
        pass
    assert states(site) == ["cancelled"]


def test_lost_messages_are_sent_again_but_not_at_once(site, steps, settings, monkeypatch):
    sent = []
    settings.SEND_JOBS = True
    monkeypatch.setattr(queue, "_send", lambda job_id: sent.append(job_id) or True)
    job = add(site, "a")
    add(site, "not ready", 1)
    sweep()
    sweep()
    assert sent == [job.id]
    Job.objects.exclude(sent=None).update(sent=timezone.now() - timedelta(hours=1))
    sweep()
    assert sent == [job.id, job.id]


def test_progress_counts_the_present_work_only(site, steps):
    run_job(add(site, "yesterday").id)
    jobs = [add(site, name) for name in "abcd"]
    run_job(jobs[0].id)
    assert [(stage.done, stage.total, stage.fraction) for stage in stage_progress(site)] == [(1, 4, 0.25)]
    work(site)
    assert stage_progress(site) == []


def test_the_page_says_when_no_worker_is_alive(site, owner_client):
    address = reverse("jobs:list", args=[site.slug])
    assert "No worker is alive" in owner_client.get(address).text
    assert owner_client.get("/health").status_code == 503
    assert owner_client.get("/health?web").status_code == 200
    sweep()
    assert "No worker is alive" not in owner_client.get(address).text
    assert owner_client.get("/health").json() == {"database": True, "workers": True, "disk": True}
