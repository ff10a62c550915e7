"""The job that reads one file, or several small ones, into pieces."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, BinaryIO, cast

import numpy as np
import polars as pl
from django.core.files.storage import default_storage

from apps.jobs.lease import finishing, report_progress
from apps.jobs.models import Job
from apps.logs.fingerprints import digest_of, reading_fingerprint
from apps.logs.models import LogFile, Piece
from apps.logs.services import queue_parse, queue_sessions, refresh_site
from apps.sites.models import random_key
from apps.sites.services import lock_site
from apps.sites.storage import write_frame
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.baskets import read_baskets
from weblogmine.engine.logs.requests import parse_logs

Summary = dict[str, Any]


def parse_files(job: Job, *, file_ids: list[int], small: bool, mine: bool) -> None:
    read_with = reading_fingerprint(job.site)
    files = list(LogFile.objects.filter(id__in=file_ids).exclude(read_with=read_with).exclude(original=""))
    reading = _Reading(job, files)
    try:
        found = reading.read_baskets() | reading.read_logs()
    except Exception:
        if len(files) == 1:
            raise
        # A file that cannot be read for some unforeseen reason must fail alone.
        with finishing(job):
            for file in files:
                queue_parse(job.site, file, small=False, mine=mine)
        return
    with finishing(job):
        if (site := lock_site(job.site_id)) is None:
            return
        Piece.objects.filter(file__in=found).delete()
        pieces = []
        for file_id, summary in found.items():
            own = [] if isinstance(summary, InputError) else reading.pieces[file_id]
            if LogFile.objects.filter(id=file_id).update(read_with=read_with, **_outcome(summary, own)):
                pieces += own
        Piece.objects.bulk_create(pieces)
        (queue_sessions if reading_fingerprint(site) == read_with else refresh_site)(site, mine=mine)


class _Reading:
    def __init__(self, job: Job, files: list[LogFile]) -> None:
        self.pieces: defaultdict[int, list[Piece]] = defaultdict(list)
        self._job = job
        self._files = files
        self._open: tuple[BinaryIO, int] | None = None

    def read_logs(self) -> dict[int, Summary | InputError]:
        site, logs = self._job.site, self._streams(baskets=False)
        found = parse_logs(logs, site.cleaning_settings(), server_format=site.server_format, save=self._save)
        return {file_id: it if isinstance(it, InputError) else asdict(it) for file_id, it in found.items()}

    def read_baskets(self) -> dict[int, Summary | InputError]:
        found: dict[int, Summary | InputError] = {}
        for file_id, stream in self._streams(baskets=True):
            try:
                baskets = read_baskets(stream)
            except InputError as refusal:
                found[file_id] = refusal
                continue
            self._save(file_id, baskets.items.alias("pages").to_frame())
            content = digest_of(baskets.items.list.join("\t").str.join("\n").item().encode())
            summary = {"format": baskets.format, "lines": baskets.lines, "skipped": baskets.skipped}
            found[file_id] = summary | {"content": content}
        return found

    def _streams(self, *, baskets: bool) -> Iterator[tuple[int, BinaryIO]]:
        for file in (file for file in self._files if file.holds_baskets == baskets):
            try:
                stored = default_storage.open(file.original)
            except FileNotFoundError:
                if LogFile.objects.filter(id=file.id).exists():
                    raise
                continue
            with stored:
                self._open = cast(BinaryIO, stored.file), stored.size
                yield file.id, self._open[0]

    def _save(self, file_id: int, frame: pl.DataFrame) -> None:
        path = self._job.site.path("pieces", f"{self._job.id}-{random_key()}.parquet")
        write_frame(path, frame)
        self.pieces[file_id].append(Piece(file_id=file_id, path=path, rows=frame.height, spans=_spans(frame)))
        if self._open and len(self._files) == 1:
            stream, size = self._open
            report_progress(self._job, 1 if stream.closed else stream.tell() / size)


def _spans(requests: pl.DataFrame) -> list[list[int]]:
    if "time" not in requests.columns:
        return []
    times = np.sort(requests["time"].to_numpy())
    days = np.split(times, np.flatnonzero(np.diff(times // 86400)) + 1)
    return [[int(day[0]), int(day[-1]), len(day)] for day in days]


def _outcome(found: Summary | InputError, pieces: list[Piece]) -> dict[str, Any]:
    summary, error = ({}, str(found)) if isinstance(found, InputError) else (found, "")
    moments = [datetime.fromtimestamp(second, UTC) for piece in pieces for span in piece.spans for second in span[:2]]
    return {
        "state": LogFile.State.REFUSED if error else LogFile.State.READ,
        "error": error,
        "summary": summary,
        "format": summary.get("format", "")[:200],
        "lines": summary.get("lines", 0),
        "page_views": 0,
        "skipped": summary.get("skipped", {}),
        "first_request": min(moments, default=None),
        "last_request": max(moments, default=None),
    }
