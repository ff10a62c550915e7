"""A backup is a tar of a SQLite copy of the database and the stored files, whatever either is kept in."""

import hashlib
import json
import os
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import IO, cast

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS

from apps.advice.models import LinkMap
from apps.goals.models import Table
from apps.logs.models import LogFile, Piece
from apps.logs.segments import segment_path
from apps.mining.results import ITEMSETS_FILE, RULES_FILE
from apps.recommend.models import Evaluation, LiveModel
from apps.sites.models import Site
from apps.sites.storage import names_in
from apps.upkeep.tables import copy_tables, frozen_reads, side_database
from weblogmine.engine.errors import InputError

DATABASE_MEMBER = "database.sqlite3"
FILES_PREFIX = "files/"
# Written last. A tar has no checksums of its own, and one that is cut between members looks whole.
CHECKSUMS_MEMBER = "sha256.json"
NOT_WHOLE = "it is cut short or damaged, or is not a weblogmine backup"


class MissingFileError(InputError):
    """The tables name a file that storage lacks."""


def back_up(target: Path) -> None:
    """Safe while the product runs. The target appears only when it is whole, readable by its owner alone."""
    target = target.resolve()
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise InputError(f"{target}: name a file in an existing folder, such as weblogmine.tar.")
    # As under cron or sudo, with another environment. A good backup must not be replaced by an empty one.
    if _is_empty():
        raise InputError(f"Nothing to back up in {settings.DATA_DIR}. Check WEBLOGMINE_DATA_DIR and DATABASE_URL.")
    try:
        _write_backup(target)
    except MissingFileError:
        # A job may have replaced the file after the tables were copied.
        _write_backup(target)


def _write_backup(target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".weblogmine-") as scratch:
        database, draft = Path(scratch, DATABASE_MEMBER), Path(scratch, "backup.tar")
        with side_database(database) as copy:
            with frozen_reads():
                copy_tables(DEFAULT_DB_ALIAS, copy)
            needed = _needed_files(copy)
            names = [name for site in Site.objects.using(copy) for name in names_in(site.folder)]
        _write_archive(draft, database, names, needed)
        draft.chmod(0o600)
        draft.replace(target)


def restore(source: Path) -> None:
    if not _is_empty():
        raise InputError("This instance already has sites or users. Restore into a new data folder or database.")
    try:
        with tarfile.open(source) as archive, tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
            _verify(archive)
            archive.extract(DATABASE_MEMBER, scratch, filter="data")
            with side_database(Path(scratch, DATABASE_MEMBER)) as copy:
                _restore_files(archive)
                copy_tables(copy, DEFAULT_DB_ALIAS)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"{source}: {NOT_WHOLE}") from error
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def _is_empty() -> bool:
    return not (Site.objects.exists() or get_user_model().objects.exists())


def _needed_files(database: str) -> set[str]:
    needed = set(LogFile.objects.using(database).exclude(original="").values_list("original", flat=True))
    needed.update(Piece.objects.using(database).values_list("path", flat=True))
    needed.update(Evaluation.objects.using(database).exclude(file_path="").values_list("file_path", flat=True))
    needed.update(table.path for table in Table.objects.using(database))
    needed.update(link_map.path for link_map in LinkMap.objects.using(database))
    needed.update(model.related_path for model in LiveModel.objects.using(database))
    for site in Site.objects.using(database):
        digests = [
            *site.segments.values_list("digest", flat=True),
            *(d for run in site.runs.all() for d in run.digests),
        ]
        needed.update(segment_path(site, digest) for digest in digests)
        needed.update(run.path(name) for run in site.runs.published() for name in (RULES_FILE, ITEMSETS_FILE))
    return needed


def _write_archive(path: Path, database: Path, names: list[str], needed: set[str]) -> None:
    with path.open("wb") as output:
        with tarfile.open(fileobj=output, mode="w") as archive, database.open("rb") as tables:
            checksums = {DATABASE_MEMBER: _add(archive, DATABASE_MEMBER, tables)}
            for name in names:
                with suppress(FileNotFoundError), default_storage.open(name) as stored:
                    checksums[FILES_PREFIX + name] = _add(archive, FILES_PREFIX + name, stored)
            if missing := [name for name in needed if FILES_PREFIX + name not in checksums]:
                raise MissingFileError(f"{min(missing)} is not in storage. If it was deleted just now, back up again.")
            _add(archive, CHECKSUMS_MEMBER, BytesIO(json.dumps(checksums).encode()))
        output.flush()
        os.fsync(output.fileno())


def _add(archive: tarfile.TarFile, name: str, stream: IO[bytes]) -> str:
    checksum = _checksum(stream)
    stream.seek(0, os.SEEK_END)
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = stream.tell(), 0o600, int(time.time())
    stream.seek(0)
    archive.addfile(member, stream)
    return checksum


def _checksum(stream: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()


def _members(archive: tarfile.TarFile) -> Iterator[tuple[str, IO[bytes]]]:
    """In order, so that a backup that was compressed afterwards is not unpacked again for each."""
    return ((member.name, cast(IO[bytes], archive.extractfile(member))) for member in archive if member.isfile())


def _verify(archive: tarfile.TarFile) -> None:
    found = {name: _checksum(stream) for name, stream in _members(archive) if name != CHECKSUMS_MEMBER}
    with suppress(KeyError, ValueError):
        if found == json.load(cast(IO[bytes], archive.extractfile(CHECKSUMS_MEMBER))):
            return
    raise InputError(NOT_WHOLE)


def _restore_files(archive: tarfile.TarFile) -> None:
    for name, stream in _members(archive):
        if name.startswith(FILES_PREFIX):
            default_storage.save(name.removeprefix(FILES_PREFIX), File(stream, name))
