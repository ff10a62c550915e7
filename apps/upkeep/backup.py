"""A backup is a tar of a SQLite copy of the database and the stored files, whatever either is kept in."""

import tarfile
import tempfile
from pathlib import Path

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS

from apps.logs.models import LogFile, Piece
from apps.logs.segments import segment_path
from apps.sites.models import Site
from apps.sites.storage import names_in
from apps.upkeep.tables import copy_tables, frozen_reads, side_database
from weblogmine.engine.errors import InputError

DATABASE_MEMBER = "database.sqlite3"
FILES_PREFIX = "files/"


def back_up(target: Path) -> None:
    """Safe while the product runs. The target appears only when it is whole, readable by its owner alone."""
    with tempfile.TemporaryDirectory(dir=target.resolve().parent, prefix=".weblogmine-") as scratch:
        database, draft = Path(scratch, DATABASE_MEMBER), Path(scratch, "backup.tar")
        with side_database(database) as copy:
            with frozen_reads():
                copy_tables(DEFAULT_DB_ALIAS, copy)
            needed = _needed_files(copy)
            names = [name for site in Site.objects.using(copy) for name in names_in(site.folder)]
        with tarfile.open(draft, "w") as archive:
            archive.add(database, DATABASE_MEMBER)
            added = {name for name in names if _add_file(archive, name)}
        if missing := needed - added:
            raise InputError(f"{min(missing)} is not in storage. If it was deleted just now, back up again.")
        draft.chmod(0o600)
        draft.replace(target)


def restore(source: Path) -> None:
    if Site.objects.exists() or get_user_model().objects.exists():
        raise InputError("This instance already has sites or users. Restore into a new data folder or database.")
    try:
        with tarfile.open(source) as archive, tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
            members = {member.name: member for member in archive if member.isfile()}
            if DATABASE_MEMBER not in members:
                raise InputError("it is not a weblogmine backup")
            archive.extract(members[DATABASE_MEMBER], scratch, filter="data")
            with side_database(Path(scratch, DATABASE_MEMBER)) as copy:
                if any(FILES_PREFIX + name not in members for name in _needed_files(copy)):
                    raise InputError("some of its files are missing; it may have been cut short")
                _restore_files(archive, members)
                copy_tables(copy, DEFAULT_DB_ALIAS)
    except tarfile.TarError as error:
        raise InputError(f"{source}: it is cut short, or not a weblogmine backup") from error
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def _needed_files(database: str) -> set[str]:
    needed = set(LogFile.objects.using(database).exclude(original="").values_list("original", flat=True))
    needed.update(Piece.objects.using(database).values_list("path", flat=True))
    for site in Site.objects.using(database):
        digests = [
            *site.segments.values_list("digest", flat=True),
            *(d for run in site.runs.all() for d in run.digests),
        ]
        needed.update(segment_path(site, digest) for digest in digests)
    return needed


def _add_file(archive: tarfile.TarFile, name: str) -> bool:
    try:
        stored = default_storage.open(name)
    except FileNotFoundError:
        return False
    with stored:
        member = tarfile.TarInfo(FILES_PREFIX + name)
        member.size, member.mode = stored.size, 0o600
        archive.addfile(member, stored)
    return True


def _restore_files(archive: tarfile.TarFile, members: dict[str, tarfile.TarInfo]) -> None:
    for name, member in members.items():
        if name.startswith(FILES_PREFIX):
            default_storage.save(name.removeprefix(FILES_PREFIX), File(archive.extractfile(member), name))
