"""The job that reads one file into pieces."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, BinaryIO, cast

import polars as pl
from django.core.files.storage import default_storage

from apps.jobs.lease import finishing, report_progress
from apps.jobs.models import Job
from apps.logs.fingerprints import digest_of, reading_fingerprint
from apps.logs.models import LogFile, Piece
from apps.logs.services import queue_sessions, refresh_site
from apps.sites.models import Site, random_key
from apps.sites.services import lock_site
from apps.sites.storage import write_frame
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.baskets import read_baskets
from weblogmine.engine.logs.requests import parse_log


def parse_file(job: Job, *, file_id: int, mine: bool) -> None:
    row = LogFile.objects.filter(id=file_id)
    file = row.first()
    if file is None:
        return
    read_with = reading_fingerprint(job.site)
    if file.read_with == read_with or not file.original:
        with finishing(job):
            queue_sessions(job.site, mine=mine)
        return
    try:
        summary, pieces = _read(job, file)
        outcome = _outcome(summary, pieces) | {"state": LogFile.State.READ, "error": ""}
    except InputError as refusal:
        pieces = []
        outcome = _outcome({}, pieces) | {"state": LogFile.State.REFUSED, "error": str(refusal)}
    except FileNotFoundError:
        if row.exists():
            raise
        return
    with finishing(job):
        site = lock_site(job.site_id)
        if site and row.update(read_with=read_with, **outcome):
            Piece.objects.filter(file=file_id).delete()
            Piece.objects.bulk_create(pieces)
            _follow_up(site, read_with, mine)


def _follow_up(site: Site, read_with: str, mine: bool) -> None:
    if reading_fingerprint(site) == read_with:
        queue_sessions(site, mine=mine)
    else:
        refresh_site(site, mine=mine)


def _read(job: Job, file: LogFile) -> tuple[dict[str, Any], list[Piece]]:
    site, pieces = job.site, []
    with default_storage.open(file.original) as stored:
        stream = cast(BinaryIO, stored.file)

        def save(frame: pl.DataFrame) -> None:
            path = site.path("pieces", f"{job.id}-{random_key()}.parquet")
            write_frame(path, frame)
            pieces.append(Piece(file=file, path=path, rows=frame.height, spans=_spans(frame)))
            report_progress(job, 1 if stream.closed else stream.tell() / stored_size)

        stored_size = stored.size
        if not file.holds_baskets:
            return asdict(
                parse_log(stream, site.cleaning_settings(), server_format=site.server_format, save=save)
            ), pieces
        baskets = read_baskets(stream)
        save(baskets.items.alias("pages").to_frame())
    content = digest_of(baskets.items.list.join("\t").str.join("\n").item().encode())
    return {"format": baskets.format, "lines": baskets.lines, "skipped": baskets.skipped, "content": content}, pieces


def _spans(requests: pl.DataFrame) -> list[tuple[int, int, int]]:
    if "time" not in requests.columns:
        return []
    time = pl.col("time")
    days = requests.group_by(day=time // 86400).agg(first=time.min(), last=time.max(), rows=pl.len())
    return days.sort("day").drop("day").rows()


def _outcome(summary: dict[str, Any], pieces: list[Piece]) -> dict[str, Any]:
    moments = [datetime.fromtimestamp(second, UTC) for piece in pieces for span in piece.spans for second in span[:2]]
    return {
        "summary": summary,
        "format": summary.get("format", "")[:200],
        "lines": summary.get("lines", 0),
        "page_views": 0,
        "skipped": summary.get("skipped", {}),
        "first_request": min(moments, default=None),
        "last_request": max(moments, default=None),
    }
