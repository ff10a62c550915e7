"""No container engine is needed: Compose resolves the file, and its commands then run on this machine."""

import json
import os
import subprocess
import sys

import pytest

from tests.instance import call_api, free_port, wait_for
from weblogmine import SOURCE_ROOT

pytestmark = pytest.mark.system


def configure(**variables):
    words = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(
        words, cwd=SOURCE_ROOT, env={"PATH": os.environ["PATH"], **variables}, capture_output=True, text=True
    )


def test_there_is_no_default_password():
    refused = configure()
    assert refused.returncode
    assert "set POSTGRES_PASSWORD" in refused.stderr


def test_the_services_commands_do_the_main_job(production, postgres, daily_logs, clean):
    services = json.loads(configure(POSTGRES_PASSWORD=postgres.password).stdout)["services"]
    assert all("healthcheck" in service for service in services.values())
    assert "ports" not in services["worker"]

    port = str(free_port())
    addresses = {name: production.environment[name] for name in ("DATABASE_URL", "REDIS_URL")}
    production.environment |= services["web"]["environment"] | addresses
    production.environment["DATABASE_URL"] = addresses["DATABASE_URL"].replace(f":{postgres.password}@", "@")
    production.environment["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120

    def local(words):
        return [word.replace("8000", port).replace("0.0.0.0", "127.0.0.1") for word in words]

    for name in ("web", "worker", "worker", "beat"):
        program, *words = local(services[name]["command"])
        assert program == "weblogmine"
        production.start(*words)

    def healthy():
        checks = (local(services[name]["healthcheck"]["test"][1:]) for name in ("web", "worker", "beat"))
        return not any(
            subprocess.run(check, env=production.environment, capture_output=True).returncode for check in checks
        )

    wait_for(healthy, pause=1)
    token = production.add_site("site", min_support="0.04")
    for path in daily_logs:
        call_api(production.address(), token, f"files?name={path.name}", path.read_bytes())

    def finished():
        return production.python("print(Job.objects.unfinished().exists())") == "False"

    wait_for(finished, pause=1)
    assert production.results("site") == clean.expected
