"""What is known of each part, as files in storage. A file never changes, and its name says what it holds:

KEY-LENGTH-COUNT.local      the counts of the itemsets of up to LENGTH pages that reach COUNT
KEY-LENGTH-COUNT.overflow   there are too many of those
KEY-RUN-STAGE.recount       every count known of the part, as of that stage of that run
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl
from django.core.files.storage import default_storage

from apps.logs.fingerprints import fingerprint
from apps.sites.models import Site
from apps.sites.storage import names_in, read_bytes
from weblogmine.engine.patterns.bands import BAND_STARTS

# Raise it when the files' meaning or layout changes.
CACHE_VERSION = 1
RECENT_RUNS = 5


class Entry(NamedTuple):
    key: str
    first: int
    second: int
    kind: str

    @classmethod
    def parse(cls, name: str) -> "Entry":
        stem, kind = name.rpartition("/")[2].split(".")
        key, first, second = stem.split("-")
        return cls(key, int(first), int(second), kind)

    @property
    def name(self) -> str:
        return f"{self.key}-{self.first}-{self.second}.{self.kind}"


class Cache:
    """One listing of a site's cache."""

    def __init__(self, site: Site) -> None:
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in map(Entry.parse, names_in(site.path("cache"))):
            self.entries[entry.key].append(entry)

    def local(self, key: str, max_length: int, *, best: int, highest: int) -> Entry | None:
        """A result mined at a lower count serves a higher one."""
        usable = [entry for entry in self._of(key, "local") if entry.first == max_length and entry.second <= highest]
        return min(usable, key=lambda entry: (abs(entry.second - best), entry), default=None)

    def overflowed(self, key: str, max_length: int, min_count: int) -> bool:
        return any(entry.first <= max_length and entry.second >= min_count for entry in self._of(key, "overflow"))

    def recount(self, key: str) -> Entry | None:
        return max(self._of(key, "recount"), default=None)

    def _of(self, key: str, kind: str) -> list[Entry]:
        return [entry for entry in self.entries.get(key, ()) if entry.kind == kind]


def part_key(digests: Sequence[str]) -> str:
    return fingerprint(CACHE_VERSION, BAND_STARTS, sorted(digests))[:16]


def cache_path(site: Site, name: str) -> str:
    return site.path("cache", name)


def read_counts(site: Site, names: Sequence[str], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    return (pl.read_parquet(read_bytes(cache_path(site, name)), columns=list(columns)) for name in names)


def prune_cache(site: Site) -> None:
    """Keep what the run on show and the latest few would use again. Call it only while no run is in progress."""
    runs = [*site.runs.all()[:RECENT_RUNS], site.runs.current()]
    wanted = {key for run in runs if run for key in run.part_keys}
    cache = Cache(site)
    for key, entries in cache.entries.items():
        for entry in entries:
            if key not in wanted or (entry.kind == "recount" and entry != cache.recount(key)):
                default_storage.delete(cache_path(site, entry.name))
