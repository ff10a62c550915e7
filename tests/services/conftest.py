import random
from datetime import timedelta

import pytest

from tests.instance import Instance
from tests.logs import NOON, log_of
from tests.servers import Postgres, Redis

PAGES = [f"/page/{number}" for number in range(12)]


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def broker():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def daily_logs(tmp_path_factory):
    """Days that differ in what is popular, so that the merge has something to recount."""
    chance, folder = random.Random(5), tmp_path_factory.mktemp("logs")
    for day in range(4):
        weights = [1 + 6 * (number % 4 == day) for number in range(len(PAGES))]
        sessions = [list(dict.fromkeys(chance.choices(PAGES, weights, k=chance.randint(1, 5)))) for _ in range(700)]
        (folder / f"day-{day}.log").write_bytes(log_of(sessions, NOON + timedelta(days=day)))
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def clean(tmp_path_factory, daily_logs):
    """An undisturbed instance on the embedded defaults."""
    instance = Instance(tmp_path_factory.mktemp("clean"))
    instance.run("ingest", "site", *daily_logs)
    instance.run("mine", "site", "--min-support", "0.04")
    instance.expected = instance.results("site")
    assert instance.expected["rules"]
    return instance


@pytest.fixture
def production(tmp_path, postgres, broker):
    variables = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": broker.url}
    with Instance(tmp_path, WEBLOGMINE_LEASE_SECONDS="4", WEBLOGMINE_CONCURRENCY="1", **variables) as instance:
        yield instance
