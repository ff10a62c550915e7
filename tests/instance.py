"""The product as an operator runs it: real processes, sharing only an environment."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import Request, urlopen

PROGRAM = Path(sys.executable).with_name("weblogmine")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for(condition, seconds=120, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition.__name__}"
        time.sleep(pause)
    return result


def call_api(address, token, path, body=None):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/octet-stream"}
    with urlopen(Request(f"{address}/api/v1/{path}", body, headers), timeout=120) as response:
        return json.load(response)


class Instance:
    def __init__(self, folder, program=PROGRAM, **variables):
        ignored = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
        self.environment = {name: value for name, value in os.environ.items() if name not in ignored}
        self.environment |= {"WEBLOGMINE_DATA_DIR": str(folder / "data"), **variables}
        self.folder, self.program, self.processes = folder, program, []
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            self.kill(process)

    def run(self, *words):
        words = [self.program, *map(str, words)]
        done = subprocess.run(words, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def python(self, code):
        return self.run(
            "shell", "-v", "0", "-c", f"import apps.sites.database as d; d.prepare_database()\n{code}"
        ).strip()

    def export(self, site, table):
        return [json.loads(row) for row in self.run("export", site, table, "--format", "jsonl").splitlines()]

    def results(self, site):
        return {table: self.export(site, table) for table in ("sessions", "rules", "advice")}

    def add_site(self, name, **settings):
        """Returns a token that may write to it."""
        return self.python(
            "from apps.accounts.tokens import issue_token; from apps.sites.services import create_site;"
            f"site = create_site(name={name!r}); vars(site).update({settings!r}); site.save();"
            "user = User.objects.create(username='owner'); site.memberships.create(user=user, role='owner');"
            "print(issue_token(site, creator=user, name='test', scope='write'))"
        )

    def address(self):
        def announced():
            return re.search(r"is at (http://\S+)/ ", self.output())

        return wait_for(announced)[1]

    def start(self, *words):
        with (self.folder / "output.log").open("a") as output:
            process = subprocess.Popen(
                [self.program, *map(str, words)],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def output(self):
        return (self.folder / "output.log").read_text()

    @staticmethod
    def kill(process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
