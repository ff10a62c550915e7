"""A run's parts, worked out afresh by each stage from its segments, its thresholds and the cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from apps.jobs.queue import enqueue
from apps.mining.cache import Cache, Mined, Recount, part_key
from apps.mining.models import Run
from weblogmine.engine.patterns.pooling import local_min_count, pool_overflows, pool_segments
from weblogmine.engine.patterns.thresholds import Thresholds, min_count

FILES_IN_SUBJECT = 3


@dataclass(frozen=True)
class RunPart:
    segments: Sequence[dict[str, Any]]
    key: str
    # The count to mine it at, if `local` is not there to be reused.
    min_count: int
    local: Mined | None
    overflowed: bool
    recount: Recount | None

    @property
    def digests(self) -> list[str]:
        return [segment["digest"] for segment in self.segments]


def parts_of(run: Run) -> list[RunPart]:
    cache, thresholds = Cache(run.site), run.thresholds

    def part(span: range) -> RunPart:
        return _look_up(run.segments[span.start : span.stop], cache, thresholds, alone=len(span) == len(run.segments))

    pools = pool_segments([segment["sessions"] for segment in run.segments], run.digests, thresholds.support)
    tried = set(run.part_keys)

    def overflows(span: range) -> bool:
        tried.add((found := part(span)).key)
        return found.overflowed

    parts = [part(span) for span in pool_overflows(pools, overflows)]
    run.part_keys = sorted(tried | {part.key for part in parts})
    return parts


def queue_mining(run: Run, stage: int) -> None:
    """Save the run, and queue a job for each part that has no result yet and then the merge."""
    parts = parts_of(run)
    run.save()
    waiting = [part for part in parts if not part.local and not part.overflowed]
    jobs = [(part, {"name": Mined(part.key, run.max_length, part.min_count).name}) for part in waiting]
    queue_for_parts(run, "mine", stage, jobs)
    queue_stage(run, "merge", stage + 1)


def queue_stage(run: Run, kind: str, stage: int, **arguments: Any) -> None:
    enqueue(run.site, kind, group=run.group, stage=stage, run_id=run.id, **arguments)


def queue_for_parts(run: Run, kind: str, stage: int, jobs: Sequence[tuple[RunPart, dict[str, Any]]]) -> None:
    files = _files_by_segment(run) if jobs else {}
    for part, arguments in jobs:
        queue_stage(run, kind, stage, subject=_subject(part, files), digests=part.digests, **arguments)


def _look_up(segments: Sequence[dict[str, Any]], cache: Cache, thresholds: Thresholds, *, alone: bool) -> RunPart:
    key = part_key([segment["digest"] for segment in segments])
    sessions = sum(segment["sessions"] for segment in segments)
    best = local_min_count(thresholds.support, sessions, alone=alone)
    local = cache.local(key, thresholds.max_length, best=best, highest=min_count(thresholds.support, sessions))
    overflowed = not local and cache.overflowed(key, thresholds.max_length, best)
    return RunPart(segments, key, best, local, overflowed, cache.recount(key))


def _files_by_segment(run: Run) -> dict[str, list[str]]:
    names = {str(file_id): name for file_id, name in run.site.files.values_list("id", "name")}
    tallies = run.site.segments.values_list("digest", "tally")
    return {digest: [names[file_id] for file_id in tally if file_id in names] for digest, tally in tallies}


def _subject(part: RunPart, files: dict[str, list[str]]) -> str:
    days = sorted({segment["day"] for segment in (*part.segments[:1], *part.segments[-1:]) if segment["day"]})
    names = list(dict.fromkeys(name for digest in part.digests for name in files.get(digest, ())))
    more = f" and {len(names) - FILES_IN_SUBJECT} more" if len(names) > FILES_IN_SUBJECT else ""
    return ": ".join(filter(None, [" to ".join(days), ", ".join(names[:FILES_IN_SUBJECT]) + more]))
