"""The files that spare pages from reading a run's sessions. A run step writes them; all can be made again."""

import json
from dataclasses import asdict
from functools import lru_cache
from mmap import ACCESS_READ, mmap

from django.core.files.storage import default_storage

from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.logs.segments import load_visits
from apps.mining.models import Run
from apps.sites.storage import frame_bytes, write_bytes
from weblogmine.engine.sessions.statistics import clicked_links, page_statistics, section_statistics, site_statistics
from weblogmine.engine.sessions.trails import Trails
from weblogmine.tuning import release_memory

# It grows with the sessions, so only the newest runs keep it.
TRAILS_FILE = "trails.bin"
RUNS_WITH_TRAILS = 3
# Up to here, making them again is quicker than waiting for a job.
SESSIONS_REMADE_IN_REQUEST = 50_000


def summarise(job: Job, run_id: int) -> None:
    run = job.site.runs.get(id=run_id)
    if run.session_count:
        release_memory()
        for name, content in _make(run).items():
            write_bytes(_path(run, name), content)
        _trim_older_runs(run)


def restore_summary(run: Run) -> bool:
    """Has a worker make a large run's trails again. True while a page should wait for that."""
    if run.session_count <= SESSIONS_REMADE_IN_REQUEST or default_storage.exists(_path(run, TRAILS_FILE)):
        return False
    group = f"summary-{run.id}"
    job = run.site.jobs.filter(group=group).exclude(state__in=[Job.State.DONE, Job.State.CANCELLED]).first()
    return (job or enqueue(run.site, "summarise", group=group, run_id=run.id)).state != Job.State.FAILED


def map_summary(run: Run, name: str) -> bytes | mmap:
    try:
        with default_storage.open(_path(run, name)) as stored:
            return mmap(stored.fileno(), 0, access=ACCESS_READ)
    except FileNotFoundError:
        return _remade(run, run.site.folder)[name]


def _make(run: Run) -> dict[str, bytes]:
    visits = load_visits(
        run.site, run.digests, ["start", "visitor", "source", "views", "pages", "offsets", "referrers"]
    )
    trails = Trails.from_visits(visits)
    statistics = json.dumps(asdict(site_statistics(visits, trails, run.site.time_zone)))
    del visits
    pages = page_statistics(trails)
    frames = {
        "pages": pages,
        "sections": section_statistics(trails, pages["section"]),
        "links": clicked_links(trails),
    }
    return {
        **{f"{name}.parquet": frame_bytes(frame) for name, frame in frames.items()},
        TRAILS_FILE: trails.to_bytes(),
        "site.json": statistics.encode(),
    }


@lru_cache(maxsize=1)
def _remade(run: Run, _folder: str) -> dict[str, bytes]:
    return _make(run)


def _trim_older_runs(newest: Run) -> None:
    """Periods and ordinary runs are counted apart, so that the run on show always keeps its trails."""
    earlier = newest.site.runs.published().filter(is_period=newest.is_period, id__lt=newest.id).defer("segments")
    for run in earlier[RUNS_WITH_TRAILS - 1 :][:RUNS_WITH_TRAILS]:
        default_storage.delete(_path(run, TRAILS_FILE))


def _path(run: Run, name: str) -> str:
    return run.path(f"summary/{name}")
