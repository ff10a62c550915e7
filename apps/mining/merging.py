"""The job that gathers the parts' results and decides what each part must still count."""

from functools import partial

import polars as pl

from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.mining.cache import Mined, Recount, read_counts
from apps.mining.models import Run
from apps.mining.parts import RunPart, parts_of, queue_for_parts, queue_mining, queue_stage
from apps.mining.services import run_of
from apps.sites.storage import write_frame
from weblogmine.engine.patterns.merge import covers, find_candidates
from weblogmine.engine.patterns.thresholds import TooManyPatterns, min_count


def merge_parts(job: Job, run_id: int) -> None:
    run = run_of(job)
    parts = parts_of(run)
    results = [(part, part.local) for part in parts if part.local]
    try:
        if parts[0].overflowed:  # only when it is all the data
            raise TooManyPatterns
        if len(results) == len(parts):
            _queue_recounts(job, run, results, _candidates(run, [local for _, local in results]))
            return
        with finishing(job):
            queue_mining(run, job.stage + 1)
    except TooManyPatterns:
        with finishing(job):
            queue_stage(run, "thresholds", job.stage + 1)


def _candidates(run: Run, results: list[Mined]) -> pl.DataFrame:
    read = partial(read_counts, run.site, [local.name for local in results])
    least = min_count(run.thresholds.support, run.session_count)
    return find_candidates(read, [local.min_count for local in results], least, run.limits.itemsets)


def _queue_recounts(job: Job, run: Run, results: list[tuple[RunPart, Mined]], candidates: pl.DataFrame) -> None:
    path = run.path(f"candidates-{job.stage}.parquet")
    write_frame(path, candidates)
    counted, recounts = [], []
    for part, local in results:
        known = [entry.name for entry in (part.recount, local) if entry]
        name = _first_complete(run, known, candidates)
        if name is None:
            name = Recount(part.key, run.id, job.stage).name
            recounts.append((part, {"candidates": path, "known": known, "name": name}))
        counted.append(name)
    mined = run.site.jobs.filter(group=run.group, kind="mine").values_list("arguments__name", flat=True)
    fresh = set(mined)
    run.part_count = len(results) if run.segments else 0
    run.parts_reused = sum(local.name not in fresh for part, local in results if part.segments)
    with finishing(job):
        run.save(update_fields=["part_count", "parts_reused", "part_keys"])
        queue_for_parts(run, "recount", job.stage + 1, recounts)
        queue_stage(run, "rules", job.stage + 2, candidates=path, counted=counted)


def _first_complete(run: Run, names: list[str], candidates: pl.DataFrame) -> str | None:
    known = zip(names, read_counts(run.site, names, ["key"]), strict=True)
    return next((name for name, counts in known if covers(counts["key"], candidates)), None)
