"""A private PostgreSQL and Redis on loopback. `python -m tests.servers COMMAND...` runs a command against them."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psycopg2
import redis

from tests.instance import free_port, wait_for


class Postgres:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="weblogmine-postgres-")), free_port()
        self.password = secrets.token_hex(8)
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        (self.folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "weblogmine", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self._run("pg_ctl", "start", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def url(self, database):
        return f"postgres://weblogmine:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"weblogmine_{secrets.token_hex(4)}"
        query(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *words):
        path = shutil.which(program) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        subprocess.run([path, "-D", "data", *words], cwd=self.folder, user=self.user, check=True, capture_output=True)


class Redis:
    def __enter__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        words = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(words, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        wait_for(self.answers)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False


def query(url, statement, *values):
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as broker:
        variables = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": broker.url}
        status = subprocess.run(sys.argv[1:], env=os.environ | variables).returncode
    sys.exit(status)
