"""Care of the embedded broker. Redis needs none."""

import sqlite3
from contextlib import closing

from django.conf import settings

from apps.sites.database import setup_lock
from weblogmine.celery import app


def prepare_broker() -> None:
    """Processes that start together would race to create its tables."""
    if settings.REDIS_URL:
        return
    with setup_lock(), app.connection() as broker:
        _execute("PRAGMA journal_mode=WAL")
        channel = broker.default_channel
        channel.queue_declare(app.conf.task_default_queue)
        # A worker is about to fork, and SQLite connections must not cross that.
        channel.session.close()
        channel.session.get_bind().dispose()


def forget_delivered_messages() -> None:
    if not settings.REDIS_URL:
        _execute("DELETE FROM kombu_message WHERE NOT visible AND id < (SELECT MAX(id) FROM kombu_message)")


def _execute(statement: str) -> None:
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=30, isolation_level=None)) as database:
        database.execute(statement)
