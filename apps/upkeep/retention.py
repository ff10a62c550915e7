"""Removes what a site's owner has asked not to keep. By default that is nothing."""

from datetime import datetime, time, timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from apps.logs.models import LogFile
from apps.logs.services import delete_file
from apps.sites.models import Site


def apply_retention(site: Site) -> None:
    if site.keep_sessions_days:
        oldest = datetime.combine(site.oldest_kept_day(), time.min, site.zone)
        for file in site.files.filter(last_request__lt=oldest):
            delete_file(file, mine=False)
    if site.keep_originals_days:
        old = site.files.filter(uploaded__lt=timezone.now() - timedelta(site.keep_originals_days)).exclude(original="")
        # A file that is still to be read has nothing but its original.
        for file in old.filter(state__in=[LogFile.State.READ, LogFile.State.REFUSED]):
            if old.filter(id=file.id, state=file.state).update(original=""):
                default_storage.delete(file.original)
