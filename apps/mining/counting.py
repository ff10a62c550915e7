"""The jobs that each work on one part. They write only to the cache, so repeating one is harmless."""

from collections.abc import Sequence

from apps.jobs.models import Job
from apps.logs.segments import load_visits
from apps.mining.cache import Mined, cache_path, read_counts
from apps.sites.models import Site
from apps.sites.storage import read_frame, write_bytes, write_frame
from weblogmine.engine.patterns.merge import COUNT_COLUMNS, complete_counts
from weblogmine.engine.patterns.parts import Part
from weblogmine.engine.patterns.thresholds import LIMITS, TooManyPatterns


def mine_part(job: Job, run_id: int, digests: list[str], name: str) -> None:
    entry = Mined.parse(name)
    try:
        counts = load_part(job.site, digests).mine(entry.min_count, entry.max_length, LIMITS.itemsets)
    except TooManyPatterns:
        write_bytes(cache_path(job.site, entry._replace(kind="overflow").name), b"")
    else:
        write_frame(cache_path(job.site, name), counts)


def recount_part(job: Job, run_id: int, digests: list[str], candidates: str, known: list[str], name: str) -> None:
    counted = list(read_counts(job.site, known, COUNT_COLUMNS))
    counts = complete_counts(counted, read_frame(candidates), load_part(job.site, digests).count)
    write_frame(cache_path(job.site, name), counts)


def load_part(site: Site, digests: Sequence[str]) -> Part:
    return Part(load_visits(site, digests, ["pages"]))
