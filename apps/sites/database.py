import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

_SQLITE_SET_UP = ["PRAGMA page_size=16384", "PRAGMA journal_mode=WAL"]


@contextmanager
def setup_lock() -> Iterator[None]:
    """For things that processes starting together must do only once."""
    with (settings.DATA_DIR / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def prepare_database() -> None:
    """Create the database, or bring it up to this version."""
    with setup_lock():
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        # The advisory lock covers other machines, and lasts until the connection closes.
        for statement in _SQLITE_SET_UP if connection.vendor == "sqlite" else ["SELECT pg_advisory_lock(1)"]:
            connection.cursor().execute(statement)
        call_command("migrate", verbosity=0, interactive=False)
        connection.close()
