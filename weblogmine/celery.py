"""Messages only wake workers: the jobs themselves are database rows, so a lost or repeated message is harmless."""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "weblogmine.settings")


def _every(seconds: float, task: str) -> dict[str, object]:
    return {"task": task, "schedule": seconds, "options": {"expires": 10 * seconds}}


app = Celery("weblogmine", include=["apps.jobs.tasks", "apps.upkeep.tasks"])
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{settings.BROKER_FILE}",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_concurrency=settings.JOB_CONCURRENCY,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_max_memory_per_child=1 << 20,
    worker_prefetch_multiplier=1,
    # Each site's own schedule is in the database, so beat has nothing to remember.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "sweep": _every(settings.JOB_LEASE_SECONDS / 3, "apps.jobs.tasks.sweep"),
        "tick": _every(settings.JOB_LEASE_SECONDS, "apps.upkeep.tasks.tick"),
    },
)

if settings.REDIS_URL:
    app.conf.broker_transport_options = {"socket_connect_timeout": 2, "socket_timeout": 10, "max_retries": 0}
else:
    from kombu.transport.sqlalchemy import Transport

    Transport.polling_interval = 0.1
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}}
