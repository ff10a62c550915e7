"""The job that removes old runs, and stored files that nothing refers to any more."""

from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from apps.jobs.models import Job
from apps.logs.models import Piece
from apps.logs.segments import segment_path
from apps.mining.cache import prune_cache
from apps.sites.models import Site
from apps.sites.storage import delete_folder, names_in
from apps.upkeep.watching import drop_continued_files

UPLOAD_GRACE = timedelta(days=2)
JOB_HISTORY = timedelta(days=14)


def tidy(job: Job) -> None:
    site = job.site
    _forget_old_runs(site)
    drop_continued_files(site)
    _remove_unused_originals(site)
    _remove_unused_pieces(site)
    _remove_unused_segments(site)
    if not site.jobs.unfinished().filter(group__startswith="run-").exists():
        prune_cache(site)
    site.jobs.filter(finished__lt=timezone.now() - JOB_HISTORY).delete()


def _forget_old_runs(site: Site) -> None:
    runs = list(site.runs.only("id", "site", "first_day"))
    spared = {getattr(site.runs.current(), "id", None)}
    busy = set(site.jobs.unfinished().values_list("group", flat=True))
    oldest = site.oldest_kept_day()
    for number, run in enumerate(runs):
        expired = number >= site.keep_runs or (run.first_day is not None and run.first_day < oldest)
        if expired and run.id not in spared and run.group not in busy:
            folder = run.path("").rstrip("/")
            site.jobs.filter(group=run.group).delete()
            run.delete()
            delete_folder(folder)


def _remove_unused_originals(site: Site) -> None:
    """Left by a process that died between storing an upload and recording it."""
    unused = set(names_in(site.path("originals"))) - set(site.files.values_list("original", flat=True))
    with suppress(FileNotFoundError):
        _remove([name for name in unused if default_storage.get_modified_time(name) < timezone.now() - UPLOAD_GRACE])


def _remove_unused_pieces(site: Site) -> None:
    # In this order, a piece being written is seen either under its job or in its row.
    names = names_in(site.path("pieces"))
    writing = tuple(site.path("pieces", f"{job_id}-") for job_id in site.jobs.unfinished().values_list("id", flat=True))
    used = set(Piece.objects.filter(file__site=site).values_list("path", flat=True))
    _remove([name for name in names if name not in used and not name.startswith(writing)])


def _remove_unused_segments(site: Site) -> None:
    digests = set(site.segments.values_list("digest", flat=True))
    for run in site.runs.only("site", "segments"):
        digests.update(run.digests)
    _remove(list(set(names_in(site.path("segments"))) - {segment_path(site, digest) for digest in digests}))


def _remove(names: list[str]) -> None:
    for name in names:
        default_storage.delete(name)
