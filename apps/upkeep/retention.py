"""Removes what a site's owner has asked not to keep, which by default is nothing, and what crashes left behind."""

from contextlib import suppress
from datetime import datetime, time, timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.logs.models import LogFile
from apps.logs.services import delete_file
from apps.sites.models import Site
from apps.sites.services import lock_site

# Longer than any upload takes.
UPLOAD_GRACE = timedelta(days=2)


def apply_retention(site: Site) -> None:
    if site.keep_sessions_days:
        oldest = datetime.combine(site.oldest_kept_day(), time.min, site.zone)
        for file in site.files.filter(last_request__lt=oldest):
            delete_file(file, mine=False)
    if site.keep_originals_days:
        _remove_originals(site, timezone.now() - timedelta(site.keep_originals_days))
    _remove_drafts(site)


def refused_since(site: Site, moment: datetime) -> QuerySet[LogFile]:
    """A changed setting can have an old file read again, and refused."""
    jobs = site.jobs.filter(kind="parse", finished__gt=moment)
    read = [file_id for job in jobs for file_id in job.arguments["file_ids"]]
    return site.files.filter(Q(uploaded__gt=moment) | Q(id__in=read), state=LogFile.State.REFUSED)


def _remove_originals(site: Site, before: datetime) -> None:
    """A file that is unread, or was refused lately, has nothing but its original."""
    with transaction.atomic():
        # Or a file could be queued to be read again just as it goes.
        lock_site(site.id)
        old = site.files.filter(uploaded__lt=before, state__in=[LogFile.State.READ, LogFile.State.REFUSED])
        old = old.exclude(original="").exclude(id__in=refused_since(site, before))
        names = list(old.values_list("original", flat=True))
        old.update(original="")
    for name in names:
        default_storage.delete(name)


def _remove_drafts(site: Site) -> None:
    """A killed process leaves half-written files, and those of an upload hold addresses."""
    drafts = list(Path(settings.FILE_UPLOAD_TEMP_DIR).rglob("*"))
    if isinstance(default_storage, FileSystemStorage):
        drafts += Path(default_storage.path(site.folder)).rglob(".*")
    oldest = (timezone.now() - UPLOAD_GRACE).timestamp()
    for draft in drafts:
        with suppress(FileNotFoundError):
            if draft.is_file() and draft.stat().st_mtime < oldest:
                draft.unlink()
