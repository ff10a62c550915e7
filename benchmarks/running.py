"""The product's processes, started for a benchmark that shares their data folder."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import django

from benchmarks.harness import PROGRAM


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "weblogmine.settings"
    django.setup()
    from apps.jobs.broker import prepare_broker
    from apps.sites.database import prepare_database

    prepare_database()
    prepare_broker()


@contextmanager
def running(*words: str, **variables: str) -> Iterator["subprocess.Popen[str]"]:
    environment = os.environ | variables
    with subprocess.Popen(
        [PROGRAM, *words], env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def wait_for_jobs(site: Any, *, after_run: bool) -> None:
    """Until the run is on show or, with `after_run`, until what follows it is done too."""
    jobs = site.jobs.all() if after_run else site.jobs.filter(group__regex="^(logs|run-)")
    while jobs.unfinished().exists():
        time.sleep(0.05)
    if failed := jobs.filter(state="failed").first():
        raise SystemExit(f"{failed}: {failed.error}")
