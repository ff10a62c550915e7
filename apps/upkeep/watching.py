"""Collects logs from the folder that the operator has opened to weblogmine. It never writes there."""

import os
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from datetime import timedelta
from io import BufferedReader
from pathlib import Path, PurePath
from typing import BinaryIO, cast

from django.conf import settings
from django.db.models import Max, QuerySet
from django.utils import timezone

from apps.jobs.lease import holding
from apps.jobs.models import Job
from apps.logs.models import LogFile
from apps.logs.originals import check_size, store_original
from apps.logs.services import delete_file, register_file
from apps.sites.models import Site
from apps.upkeep.contents import Contents, head_of, identify
from apps.upkeep.models import WatchedFile
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.limits import MAX_LINE_BYTES
from weblogmine.engine.logs.unpack import is_compressed

# A file untouched for this long is taken to be whole.
SETTLED_SECONDS = 60
PAUSE_AFTER_FAILURE = timedelta(hours=6)


def check_pattern(pattern: str) -> None:
    path = PurePath(pattern)
    misplaced_stars = any("**" in part and part != "**" for part in path.parts)
    if path.is_absolute() or ".." in path.parts or not path.parts or misplaced_stars or "\0" in pattern:
        raise InputError("Give a pattern inside the watched folder, such as nginx/access.log*")


def is_watched(site: Site) -> bool:
    return bool(settings.WATCH_ROOT and site.watch_pattern)


def files_to_collect(site: Site, *, growing: bool) -> list[Path]:
    """Oldest first. A live log changes all day, so it is taken again only with `growing`, once a night."""
    if not is_watched(site):
        return []
    known = set(site.watched_files.values_list("inode", "stamp"))
    return [
        path
        for path, status in sorted(_matches(site.watch_pattern).items(), key=lambda match: match[1].st_mtime)
        if _identity(status) not in known and (growing or (_settled(status) and not _has_grown(site, path, status)))
    ]


def has_news(site: Site) -> bool:
    """For a while after a failure, only a file that has since arrived or been made readable is worth a try."""
    paths = files_to_collect(site, growing=False)
    lately = site.jobs.filter(kind="watch", arguments__growing=False, finished__gt=timezone.now() - PAUSE_AFTER_FAILURE)
    failures = lately.filter(state=Job.State.FAILED)
    failed = paths and failures.aggregate(last=Max("finished"))["last"]
    if not failed:
        return bool(paths)
    with suppress(FileNotFoundError):
        return any(path.stat().st_ctime > failed.timestamp() and os.access(path, os.R_OK) for path in paths)
    return False


def collect(job: Job, *, growing: bool) -> None:
    if not settings.WATCH_ROOT:
        raise InputError("This worker has no WEBLOGMINE_WATCH_ROOT. Every worker must see the watched folder.")
    _check_reach(job.site)
    problems = []
    for path in files_to_collect(job.site, growing=growing):
        try:
            _collect_file(job, path, mine=not growing)
        except FileNotFoundError:
            continue  # Rotated meanwhile; it will turn up under its new name.
        except (InputError, PermissionError) as error:
            name = path.name.encode(errors="replace").decode()
            problems.append(f"{name}: {getattr(error, 'strerror', error)}")
    if problems:
        raise InputError("; ".join(problems[:10]))


def drop_continued_files(site: Site) -> None:
    """An earlier copy of a growing log adds nothing once the longer one has been read."""
    _drop_files(site.watched_files.filter(continued_by__state=LogFile.State.READ))


def _drop_files(watched_files: QuerySet[WatchedFile]) -> None:
    for watched in watched_files.exclude(file=None):
        if watched.file:
            delete_file(watched.file, mine=False)


def _check_reach(site: Site) -> None:
    """A folder that may not be listed looks just like an empty one."""
    if site.watch_pattern and not site.watched_files.exists() and not _matches(site.watch_pattern):
        raise InputError(
            f"No log matches {site.watch_pattern} in the watched folder. "
            "Check the pattern, and that weblogmine's user may list and read that folder."
        )


def _has_grown(site: Site, path: Path, status: os.stat_result) -> bool:
    """File systems give a deleted file's number to the next new one, so the first line must be the same too."""
    heads = set(site.watched_files.filter(inode=str(status.st_ino)).values_list("head", flat=True))
    if not heads:
        return False
    with suppress(InputError, OSError), _open(path) as source:
        return head_of(source) in heads
    return True


def _open(path: Path) -> BufferedReader:
    return os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")


def _matches(pattern: str) -> dict[Path, os.stat_result]:
    root = Path(settings.WATCH_ROOT).resolve()
    found = {}
    with suppress(InputError, OSError):
        check_pattern(pattern)
        for match in root.glob(pattern):
            # A broken or looping link is no log.
            with suppress(OSError, RuntimeError):
                path = match.resolve()
                status = path.stat()
                if path.is_relative_to(root) and stat.S_ISREG(status.st_mode) and status.st_size:
                    found[path] = status
    return found


def _identity(status: os.stat_result) -> tuple[str, str]:
    return str(status.st_ino), f"{status.st_size}:{status.st_mtime_ns}"


def _settled(status: os.stat_result) -> bool:
    return abs(time.time() - status.st_mtime) >= SETTLED_SECONDS


def _collect_file(job: Job, path: Path, mine: bool) -> None:
    with _open(path) as source, tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as copy:
        status = os.fstat(source.fileno())
        check_size(status.st_size)
        if not _settled(status) and is_compressed(source.peek(16)):
            return
        shutil.copyfileobj(source, copy)
        if _settled(status) or _drop_unfinished_line(cast(BinaryIO, copy)):
            _add(job, path.name, status, cast(BinaryIO, copy), mine)


def _drop_unfinished_line(copy: BinaryIO) -> bool:
    """False if no line is left."""
    start = copy.seek(max(0, copy.tell() - MAX_LINE_BYTES))
    return copy.truncate(start + copy.read().rfind(b"\n") + 1) > 0


def _add(job: Job, name: str, status: os.stat_result, copy: BinaryIO, mine: bool) -> None:
    site, (inode, stamp) = job.site, _identity(status)
    try:
        contents = identify(copy, lambda head: site.watched_files.filter(head=head).values_list("size", flat=True))
    except InputError:
        # Added all the same, so that the admin sees it refused, with the cause.
        contents = Contents(head="", digest=stamp, size=0, beginnings=frozenset())
    watched = WatchedFile(
        site=site, inode=inode, stamp=stamp, head=contents.head, digest=contents.digest, size=contents.size
    )
    if site.watched_files.filter(digest=contents.digest).exists():
        watched.save()
        return
    copy.seek(0)
    original = store_original(site, copy)
    with holding(job):
        file, created = register_file(site, name=name, original=original, baskets=site.holds_baskets, mine=mine)
        shorter = site.watched_files.filter(digest__in=contents.beginnings)
        shorter.update(continued_by=file)
        # Every basket counts, so the two copies must never be mined together.
        if site.holds_baskets:
            _drop_files(shorter)
        watched.file = file if created else None
        watched.save()
