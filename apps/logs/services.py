"""Adding and removing a site's files, and bringing its sessions up to date."""

from pathlib import PurePath
from typing import IO

from django.core.files.storage import default_storage
from django.db import transaction

from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.logs.fingerprints import reading_fingerprint
from apps.logs.models import LogFile
from apps.logs.originals import Original, store_original
from apps.sites.models import Site
from apps.sites.services import lock_site
from weblogmine.engine.errors import InputError

# One group orders everything that changes or pins a site's sessions.
LOGS_GROUP = "logs"
PARSE_STAGE, SESSIONISE_STAGE, PLAN_STAGE, TIDY_STAGE = range(4)


def add_file(
    site: Site, *, name: str, stream: IO[bytes], baskets: bool = False, mine: bool = True
) -> tuple[LogFile, bool]:
    """Store a file and queue its processing. Returns it, and False if the site already had it."""
    return register_file(site, name=name, original=store_original(site, stream), baskets=baskets, mine=mine)


def register_file(site: Site, *, name: str, original: Original, baskets: bool, mine: bool) -> tuple[LogFile, bool]:
    try:
        file, created = _register(site, _printable(name), original, baskets, mine)
    except InputError:
        default_storage.delete(original.path)
        raise
    if file.original != original.path:
        default_storage.delete(original.path)
    return file, created


@transaction.atomic
def _register(site: Site, name: str, original: Original, baskets: bool, mine: bool) -> tuple[LogFile, bool]:
    current = lock_site(site.id)
    if current is None:
        raise InputError("the site has been deleted")
    _settle_contents(current, baskets)
    site.holds_baskets = baskets
    file, created = site.files.get_or_create(
        digest=original.digest, holds_baskets=baskets, defaults={"name": name, "size": original.size}
    )
    if not file.original:
        file.original, file.packed = original.path, original.packed
        file.save(update_fields=["original", "packed"])
    if file.read_with != reading_fingerprint(current):
        _queue_parse(current, file, mine)
    return file, created


def _settle_contents(site: Site, baskets: bool) -> None:
    if site.holds_baskets == baskets:
        return
    if site.files.exclude(state=LogFile.State.REFUSED).exists():
        has, given = ("baskets", "a log") if site.holds_baskets else ("logs", "baskets")
        raise InputError(f"the site {site.name} holds {has}, so {given} cannot be added; use another site")
    site.holds_baskets = baskets
    site.save(update_fields=["holds_baskets"])


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in PurePath(name).name)[-255:] or "log"


def delete_file(file: LogFile, *, mine: bool = True) -> None:
    """The results become what they would be had it never been added."""
    site = file.site
    with transaction.atomic():
        lock_site(site.id)
        file.delete()
        queue_sessions(site, mine=mine)
    if file.original:
        default_storage.delete(file.original)


@transaction.atomic
def refresh_site(site: Site, *, mine: bool = True) -> None:
    """Queue whatever the site's present files and settings call for. Call it after changing a setting."""
    current = lock_site(site.id)
    if current is None:
        return
    files = current.files.filter(holds_baskets=current.holds_baskets).exclude(original="")
    for file in files.exclude(read_with=reading_fingerprint(current)).defer("summary"):
        _queue_parse(current, file, mine)
    queue_sessions(current, mine=mine)


def _queue_parse(site: Site, file: LogFile, mine: bool) -> None:
    file.state, file.error, file.read_with = LogFile.State.WAITING, "", ""
    file.save(update_fields=["state", "error", "read_with"])
    enqueue(site, "parse", group=LOGS_GROUP, stage=PARSE_STAGE, subject=file.name, file_id=file.id, mine=mine)


def queue_sessions(site: Site, *, mine: bool) -> None:
    enqueue(site, "sessionise", group=LOGS_GROUP, stage=SESSIONISE_STAGE)
    if mine:
        enqueue(site, "remine", group=LOGS_GROUP, stage=PLAN_STAGE)


def note_error(job: Job) -> None:
    state = LogFile.State.FAILED if job.error else LogFile.State.WAITING
    LogFile.objects.filter(id=job.arguments["file_id"]).update(state=state, error=job.error, read_with="")
