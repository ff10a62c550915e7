"""Real workers on PostgreSQL and Redis. Whatever befalls them, the result is that of an undisturbed run."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.instance import call_api, wait_for
from tests.servers import query

pytestmark = pytest.mark.services

# Holds a job of a listed kind at the moment before its commit, so that a test can strike exactly then.
HOLD = """
CREATE TABLE held_kinds (kind text);
CREATE FUNCTION hold() RETURNS trigger AS $$ BEGIN
    PERFORM set_config('application_name', 'held ' || NEW.kind, true);
    WHILE EXISTS (SELECT FROM held_kinds WHERE kind = NEW.kind) LOOP PERFORM pg_sleep(0.05); END LOOP;
    RETURN NEW;
END $$ LANGUAGE plpgsql;
CREATE TRIGGER hold BEFORE UPDATE ON jobs_job FOR EACH ROW WHEN (NEW.state = 'done') EXECUTE FUNCTION hold();
"""
STAGES = ["parse", "sessionise", "remine", "advise", "mine", "merge", "recount", "rules", "publish"]


class Scene:
    def __init__(self, instance, logs, expected):
        self.instance, self.logs, self.expected = instance, logs, expected
        self.token = instance.add_site("site", min_support="0.04")
        self.sql(HOLD)
        instance.start("web", "--port", "0")
        instance.start("beat")
        self.address = instance.address()

    def sql(self, statement, *values):
        return query(self.instance.environment["DATABASE_URL"], statement, *values)

    def upload(self, *paths):
        for path in paths or self.logs:
            call_api(self.address, self.token, f"files?name={path.name}", path.read_bytes())

    def hold(self, *kinds):
        self.sql("INSERT INTO held_kinds SELECT unnest(%s)", list(kinds))

    def release(self, kind):
        self.sql("DELETE FROM held_kinds WHERE kind = %s", kind)

    def wait_until_held(self, kind, count=1):
        def held():
            sleepers = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND application_name = %s"
            return len(self.sql(sleepers, f"held {kind}")) >= count

        wait_for(held)

    def assert_ends_cleanly(self):
        def idle():
            return not self.sql("SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running')")

        wait_for(idle)
        assert self.sql("SELECT kind, error FROM jobs_job WHERE state <> 'done'") == []
        assert self.instance.results("site") == self.expected
        assert self.sql("SELECT count(*) FROM logs_session") == [(len(self.expected["sessions"]),)]


@pytest.fixture
def scene(production, daily_logs, clean):
    return Scene(production, daily_logs, clean.expected)


def test_two_workers_mine_different_files_at_once(scene):
    scene.hold("mine")
    scene.upload()
    scene.instance.start("worker")
    scene.wait_until_held("mine")
    scene.instance.start("worker")
    scene.wait_until_held("mine", count=2)
    running = scene.sql("SELECT worker, subject FROM jobs_job WHERE kind = 'mine' AND state = 'running'")
    assert [len(set(column)) for column in zip(*running, strict=True)] == [2, 2]
    scene.release("mine")
    scene.assert_ends_cleanly()


def test_killing_the_worker_at_every_stage(scene):
    scene.hold(*STAGES)
    scene.upload()
    for kind in STAGES:
        worker = scene.instance.start("worker")
        scene.wait_until_held(kind)
        scene.instance.kill(worker)
        scene.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s", f"held {kind}")
        scene.release(kind)
    scene.instance.start("worker")
    scene.assert_ends_cleanly()
    assert {kind for (kind,) in scene.sql("SELECT kind FROM jobs_job WHERE attempt > 1")} >= set(STAGES)


def test_redis_down_flushed_and_restarted(scene, broker):
    broker.stop()
    scene.upload(*scene.logs[:2])
    broker.start()
    scene.upload(*scene.logs[2:])
    assert broker.client.llen("celery")
    broker.client.flushall()
    scene.hold("mine")
    scene.instance.start("worker")
    scene.wait_until_held("mine")
    broker.stop()
    scene.release("mine")
    broker.start()
    scene.assert_ends_cleanly()


def test_postgres_restarted_mid_commit(scene, postgres):
    scene.hold("sessionise", "rules")
    scene.upload()
    scene.instance.start("worker")
    for kind in ("sessionise", "rules"):
        scene.wait_until_held(kind)
        postgres.stop()
        postgres.start()
        scene.release(kind)
    scene.assert_ends_cleanly()
    assert call_api(scene.address, scene.token, "rules")["items"]


def test_every_message_delivered_again_and_again(scene):
    scene.upload()
    scene.instance.start("worker")
    scene.instance.start("worker")
    scene.instance.python(
        "import time; from weblogmine.celery import app\n"
        "for _ in range(600):\n"
        "    for job in Job.objects.unfinished(): app.send_task('apps.jobs.tasks.run', [job.id])\n"
        "    if not Job.objects.unfinished().exists(): break\n"
        "    time.sleep(0.3)\n"
        "for job in Job.objects.all(): app.send_task('apps.jobs.tasks.run', [job.id])"
    )
    scene.assert_ends_cleanly()
    assert scene.sql("SELECT count(*) FROM mining_run") == [(1,)]


def test_four_clients_upload_during_a_run(scene):
    scene.hold("mine")
    scene.upload(scene.logs[1])
    for _ in range(3):
        scene.instance.start("worker")
    scene.wait_until_held("mine")
    with ThreadPoolExecutor(4) as clients:
        list(clients.map(lambda first: scene.upload(*scene.logs[first:], *scene.logs[:first]), range(4)))
    scene.release("mine")
    scene.assert_ends_cleanly()
    assert scene.sql("SELECT count(*) FROM logs_logfile") == [(4,)]
