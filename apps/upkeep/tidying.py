"""The job that removes old runs, and stored files that nothing refers to any more."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Q
from django.utils import timezone

from apps.jobs.lease import holding
from apps.jobs.models import Job
from apps.logs.models import Piece
from apps.logs.segments import segment_path
from apps.mining.cache import prune_cache
from apps.mining.models import Comparison, Run
from apps.sites.models import Site
from apps.sites.storage import delete_folder, names_in
from apps.upkeep.models import DigestState
from apps.upkeep.retention import UPLOAD_GRACE
from apps.upkeep.watching import drop_continued_files

JOB_HISTORY = timedelta(days=14)
LONGEST_WAIT_FOR_DIGEST = timedelta(days=8)


def tidy(job: Job) -> None:
    site = job.site
    for run in _old_runs(site):
        _forget(run)
    drop_continued_files(site)
    for name in (*_unused_originals(site), *_unused_pieces(site), *_unused_segments(site)):
        # Once this job is cancelled or given up, the next may be writing the very file that looked unused.
        with holding(job):
            default_storage.delete(name)
    if not site.jobs.unfinished().filter(group__startswith="run-").exists():
        prune_cache(site)
    site.jobs.filter(finished__lt=timezone.now() - JOB_HISTORY).delete()


def _old_runs(site: Site) -> list[Run]:
    runs = list(site.runs.only("id", "site", "first_day", "finished", "error", "is_sample"))
    current = site.runs.current()
    sample_is_over = current is not None and not current.is_sample
    spared = {getattr(current, "id", None), *_still_to_report(site)}
    busy = set(site.jobs.unfinished().values_list("group", flat=True))
    oldest = site.oldest_kept_day()
    return [
        run
        for number, run in enumerate(runs)
        if number >= site.keep_runs or (run.first_day or oldest) < oldest or (run.is_sample and sample_is_over)
        if (run.finished or run.error) and run.id not in spared and run.group not in busy
    ]


def _still_to_report(site: Site) -> list[int]:
    """A run's changed rules go with it, or with the run before, so both wait for the digest."""
    if not (settings.MAIL_ENABLED and site.memberships.filter(wants_digest=True).exists()):
        return []
    sent = DigestState.objects.filter(site=site).values_list("sent", flat=True)
    since = max([timezone.now() - LONGEST_WAIT_FOR_DIGEST, *filter(None, sent)])
    untold = Comparison.objects.filter(after__site=site, after__finished__gt=since, automatic=True, change_count__gt=0)
    return [run for pair in untold.values_list("before", "after") for run in pair]


def _forget(run: Run) -> None:
    folder = run.path("").rstrip("/")
    run.site.jobs.filter(Q(group=run.group) | Q(kind="plan", arguments__run_id=run.id)).delete()
    run.delete()
    delete_folder(folder)


def _unused_originals(site: Site) -> list[str]:
    """Left by a process that died between storing an upload and recording it."""
    unused = set(names_in(site.path("originals"))) - set(site.files.values_list("original", flat=True))
    with suppress(FileNotFoundError):
        return [name for name in unused if default_storage.get_modified_time(name) < timezone.now() - UPLOAD_GRACE]
    return []


def _unused_pieces(site: Site) -> list[str]:
    # In this order, a piece being written is seen either under its job or in its row.
    names = names_in(site.path("pieces"))
    writing = tuple(site.path("pieces", f"{job_id}-") for job_id in site.jobs.unfinished().values_list("id", flat=True))
    used = set(Piece.objects.filter(file__site=site).values_list("path", flat=True))
    return [name for name in names if name not in used and not name.startswith(writing)]


def _unused_segments(site: Site) -> set[str]:
    digests = set(site.segments.values_list("digest", flat=True))
    for run in site.runs.only("site", "segments"):
        digests.update(run.digests)
    return set(names_in(site.path("segments"))) - {segment_path(site, digest) for digest in digests}
