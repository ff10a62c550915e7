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


class Mined(NamedTuple):
    key: str
    max_length: int
    min_count: int
    kind: str = "local"

    @classmethod
    def parse(cls, name: str) -> "Mined":
        stem, kind = name.split(".")
        key, max_length, min_count = stem.split("-")
        return cls(key, int(max_length), int(min_count), kind)

    @property
    def name(self) -> str:
        return f"{self.key}-{self.max_length}-{self.min_count}.{self.kind}"


class Recount(NamedTuple):
    key: str
    run_id: int
    stage: int

    @classmethod
    def parse(cls, name: str) -> "Recount":
        key, run_id, stage = name.removesuffix(".recount").split("-")
        return cls(key, int(run_id), int(stage))

    @property
    def name(self) -> str:
        return f"{self.key}-{self.run_id}-{self.stage}.recount"


class Cache:
    """One listing of a site's cache."""

    def __init__(self, site: Site) -> None:
        self.entries: dict[str, list[Mined | Recount]] = defaultdict(list)
        for path in names_in(site.path("cache")):
            name = path.rpartition("/")[2]
            entry = Recount.parse(name) if name.endswith(".recount") else Mined.parse(name)
            self.entries[entry.key].append(entry)

    def local(self, key: str, max_length: int, *, best: int, highest: int) -> Mined | None:
        """A result mined at a lower count serves a higher one."""
        results = self._mined(key, "local")
        usable = [entry for entry in results if entry.max_length == max_length and entry.min_count <= highest]
        return min(usable, key=lambda entry: (abs(entry.min_count - best), entry), default=None)

    def overflowed(self, key: str, max_length: int, min_count: int) -> bool:
        overflows = self._mined(key, "overflow")
        return any(entry.max_length <= max_length and entry.min_count >= min_count for entry in overflows)

    def recount(self, key: str) -> Recount | None:
        return max((entry for entry in self.entries.get(key, ()) if isinstance(entry, Recount)), default=None)

    def _mined(self, key: str, kind: str) -> list[Mined]:
        return [entry for entry in self.entries.get(key, ()) if isinstance(entry, Mined) and entry.kind == kind]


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
            if key not in wanted or (isinstance(entry, Recount) and entry != cache.recount(key)):
                default_storage.delete(cache_path(site, entry.name))
