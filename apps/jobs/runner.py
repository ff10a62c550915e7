"""Running one job, wherever that is: in a worker or in a command."""

import errno
import logging
import threading

from django.db import InterfaceError, OperationalError, connection
from django.utils.module_loading import import_string

from apps.jobs.lease import LeaseLostError, beating, claim, held, mark_done
from apps.jobs.models import Job
from apps.jobs.outcomes import fail, requeue
from apps.jobs.queue import dispatch
from apps.sites.models import Site
from apps.sites.storage import delete_folder
from weblogmine.engine.errors import InputError

logger = logging.getLogger(__name__)
# Threads that enter one package by different modules can deadlock.
_importing = threading.Lock()

DISK_FULL = "The disk is full. Nothing stored was lost: free some space, then try again."
FILE_GONE = (
    "A stored file that this job needs is not there. If the job is old, re-mine instead. "
    "If not, check that every worker shares the same files; the worker's log names this one."
)


def run_job(job_id: int) -> None:
    site_id = Job.objects.filter(id=job_id).values_list("site_id", flat=True).first()
    if site_id is None:
        return
    if job := claim(job_id, site_id):
        with beating(job):
            _attempt(job)
        if not Site.objects.filter(id=site_id).exists():
            # Deleted while the job ran, which may have stored more since.
            delete_folder(job.site.folder)
    dispatch(site_id)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = error.__cause__
    return getattr(cause, "pgcode", "") == "53100" or getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL"


def _attempt(job: Job) -> None:
    try:
        with _importing:
            handler = import_string(job.definition.handler)
        handler(job, **job.arguments)
        mark_done(job)
    except LeaseLostError:
        pass
    except InputError as error:
        fail(job, str(error))
    except Exception as error:
        _recover(job, error)


def _recover(job: Job, error: Exception) -> None:
    if is_disk_full(error):
        fail(job, DISK_FULL)
    elif isinstance(error, OperationalError | InterfaceError):
        logger.warning("%s lost the database and will run again: %s", job, error)
        connection.close()
        requeue(job)
    elif held(job).exists():
        logger.error("%s failed", job, exc_info=error)
        unexpected = f"Unexpected {type(error).__name__}; the worker's log has the details."
        fail(job, FILE_GONE if isinstance(error, FileNotFoundError) else unexpected)
