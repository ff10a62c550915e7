"""The job that makes a site's segments agree with its files and settings, redoing only those that do not."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial

import polars as pl

from apps.jobs.lease import finishing, holding, report_progress
from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.logs.fingerprints import cutting_fingerprint, fingerprint
from apps.logs.models import LogFile, Piece, Segment
from apps.logs.piece_index import PieceIndex
from apps.logs.segments import new_segment, save_segment, session_columns
from apps.logs.services import LOGS_GROUP, TIDY_STAGE
from apps.sites.models import Site
from apps.sites.storage import read_frame
from weblogmine.engine.sessions.cut import DaySessions, cut_days
from weblogmine.engine.sessions.schema import sessions_from_pages
from weblogmine.engine.sessions.survey import guess, survey_days
from weblogmine.tuning import release_memory


def sessionise(job: Job) -> None:
    release_memory()
    _update_days(job)
    _update_baskets(job)
    with finishing(job):
        enqueue(job.site, "tidy", group=LOGS_GROUP, stage=TIDY_STAGE)
        _account_for_lines(job.site)


def _update_days(job: Job) -> None:
    site = job.site
    pieces = PieceIndex(site)
    wanted = pieces.fingerprints()
    stored = {
        segment.day: segment for segment in site.segments.exclude(day=None).defer("tally", "samples") if segment.day
    }
    intact = {day: segment for day, segment in stored.items() if wanted.get(day) == segment.cut_from}

    surveys = {day: segment.survey for day, segment in intact.items()}
    for days in pieces.batches(wanted.keys() - intact.keys()):
        surveys |= survey_days(pieces.requests(days), days, site.time_zone)
    site.guesses = asdict(guess(surveys[day] for day in sorted(surveys)))
    with holding(job):
        site.save(update_fields=["guesses"])
        site.segments.filter(id__in=[stored[day].id for day in stored.keys() - wanted.keys()]).delete()

    cut_with = cutting_fingerprint(site)
    batches = pieces.batches(day for day in wanted if day not in intact or intact[day].cut_with != cut_with)
    for number, days in enumerate(batches, 1):
        cuts = cut_days(pieces.requests(days), pieces.earlier_assets(days), days, site.session_settings())
        # The next days are packed while the database takes this one.
        with ThreadPoolExecutor(2) as packer:
            for day, (segment, rows) in zip(cuts, packer.map(partial(_store_day, site), cuts.values()), strict=True):
                segment.day, segment.survey = day, surveys.get(day, {})
                segment.cut_from, segment.cut_with = wanted[day], cut_with
                with holding(job):
                    site.segments.filter(day=day).delete()
                    save_segment(segment, *rows)
        del cuts
        report_progress(job, number / len(batches))


def _store_day(site: Site, cut: DaySessions) -> tuple[Segment, list[pl.DataFrame]]:
    people, excluded = cut.people, cut.excluded
    reasons = dict(excluded["reason"].value_counts().iter_rows())
    segment = new_segment(site, people, excluded=reasons, tally=cut.tally, samples=cut.samples)
    return segment, [session_columns(people), session_columns(excluded)]


def _update_baskets(job: Job) -> None:
    """One segment for each different set of baskets: a second copy, compressed or not, is a repeat."""
    site = job.site
    pieces = Piece.objects.filter(file__site=site, file__holds_baskets=True).select_related("file").order_by("file")
    wanted: dict[str, Piece] = {}
    for piece in pieces:
        wanted.setdefault(piece.file.summary["content"], piece)
    sources = {fingerprint(piece.path): piece for piece in wanted.values()}
    stored = dict(site.segments.filter(day=None).values_list("cut_from", "id"))
    with holding(job):
        site.segments.filter(id__in=[stored[source] for source in stored.keys() - sources.keys()]).delete()
    for source, piece in sources.items():
        if source not in stored:
            _add_baskets(job, piece, source)


def _add_baskets(job: Job, piece: Piece, source: str) -> None:
    baskets = sessions_from_pages(read_frame(piece.path)["pages"])
    tally = {piece.file_id: {"page_views": piece.file.lines - sum(piece.file.summary["skipped"].values())}}
    segment = new_segment(job.site, baskets, tally=tally, cut_from=source)
    rows = session_columns(baskets.with_columns(file=pl.lit(piece.file_id)))
    with holding(job):
        save_segment(segment, rows)


def _account_for_lines(site: Site) -> None:
    tallies: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for tally in site.segments.values_list("tally", flat=True):
        for file_id, counts in tally.items():
            tallies[int(file_id)].update(counts)
    files = site.files.filter(state=LogFile.State.READ)
    columns = files.values_list("id", "lines", "summary__skipped", "page_views", "skipped")
    for file_id, lines, skipped_in_reading, *before in columns:
        counts = tallies[file_id] + Counter(skipped_in_reading)
        if site.holds_baskets or site.keep_sessions_days:
            counts += Counter({"duplicate" if site.holds_baskets else "expired": lines - counts.total()})
        page_views = counts.pop("page_views", 0)
        if before != [page_views, counts]:
            files.filter(id=file_id).update(page_views=page_views, skipped=dict(counts.most_common()))
