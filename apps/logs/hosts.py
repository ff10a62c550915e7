"""The other hosts in a site's logs, and giving one a site of its own."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction

from apps.accounts.access import add_owner
from apps.jobs.lease import holding, report_progress
from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.logs.models import LogFile
from apps.logs.originals import Original
from apps.logs.services import LOGS_GROUP, PARSE_STAGE, register_file
from apps.sites.models import Site, random_key
from apps.sites.services import create_site
from weblogmine.engine.logs.reasons import Reason

MAX_LISTED = 10
# What describes the server and its staff rather than the site.
_SHARED_SETTINGS = ("server_format", "session_cookie", "staff", "always_people", "always_robots")


def other_hosts(site: Site) -> list[tuple[str, int]]:
    """The busiest hosts that are being skipped, with their views."""
    own = site.session_settings().hosts
    views = site.guesses.get("host_views", {})
    skipped = [(host, count) for host, count in views.items() if host not in own]
    return sorted(skipped, key=lambda item: (-item[1], item[0]))[:MAX_LISTED]


@transaction.atomic
def split_off(site: Site, host: str, owner: Any) -> Site:
    """A new site for the host, which is given copies of the files that mention other hosts."""
    new = create_site(name=host[:200], time_zone=site.time_zone)
    new.hosts = [host]
    for name in _SHARED_SETTINGS:
        setattr(new, name, getattr(site, name))
    new.save()
    add_owner(owner, new)
    enqueue(new, "copy", group=LOGS_GROUP, stage=PARSE_STAGE, subject=site.name, source_id=site.id)
    return new


def copy_files(job: Job, *, source_id: int) -> None:
    files = LogFile.objects.filter(site=source_id).exclude(original="").defer("summary")
    # While a file waits to be read again, its tally says nothing.
    wanted = [file for file in files if Reason.OTHER_HOST in file.skipped or not file.page_views]
    for number, file in enumerate(wanted, 1):
        if file.state != LogFile.State.REFUSED and not job.site.files.filter(digest=file.digest).exists():
            _copy(job, file)
        report_progress(job, number / len(wanted))


def _copy(job: Job, file: LogFile) -> None:
    with default_storage.open(file.original) as stored:
        path = default_storage.save(job.site.path("originals", random_key()), stored)
    original = Original(path, file.digest, file.size, file.packed)
    with holding(job):
        register_file(job.site, name=file.name, original=original, baskets=False, mine=True)
