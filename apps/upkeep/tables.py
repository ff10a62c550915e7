"""Copies the product's tables between databases of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.db.migrations.loader import MigrationLoader

from weblogmine.engine.errors import InputError

SIDE_ALIAS = "backup"
ROWS_PER_READ = 2000


def product_models() -> list[type[models.Model]]:
    """Sign-in sessions and lockouts are left behind; permissions are made again by migrating."""
    own = [model for model in apps.get_models(include_auto_created=True) if model.__module__.startswith("apps.")]
    return [get_user_model(), *own]


@contextmanager
def side_database(path: Path) -> Iterator[str]:
    """A SQLite file, created or migrated to this version. Yields its alias."""
    config = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": {"init_command": "PRAGMA synchronous=0"}}
    connections.settings[SIDE_ALIAS] = connections.configure_settings({DEFAULT_DB_ALIAS: config})[DEFAULT_DB_ALIAS]
    try:
        loader = MigrationLoader(connections[SIDE_ALIAS])
        if loader.applied_migrations.keys() - loader.disk_migrations.keys():
            raise InputError("it was made by a later version of weblogmine; upgrade first")
        call_command("migrate", database=SIDE_ALIAS, verbosity=0, interactive=False)
        yield SIDE_ALIAS
    finally:
        connections[SIDE_ALIAS].close()
        del connections[SIDE_ALIAS], connections.settings[SIDE_ALIAS]


@contextmanager
def frozen_reads() -> Iterator[None]:
    """One consistent view of the main database, which holds up no writer."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    connection.cursor().execute(begin)
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def copy_tables(source: str, target: str) -> None:
    with transaction.atomic(using=target):
        for model in product_models():
            _copy_table(model, source, target)
        for statement in connections[target].ops.sequence_reset_sql(no_style(), product_models()):
            connections[target].cursor().execute(statement)


def _copy_table(model: type[models.Model], source: str, target: str) -> None:
    model._base_manager.using(target).delete()
    rows = model._base_manager.using(source).order_by().iterator(ROWS_PER_READ)
    while batch := list(islice(rows, ROWS_PER_READ)):
        model._base_manager.using(target).bulk_create(batch)
