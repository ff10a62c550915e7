"""Reading one log into stored requests, with an account of every line."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from weblogmine.engine.logs.cleaner import FATES, CleanedChunk, Cleaner
from weblogmine.engine.logs.masking import mask_line
from weblogmine.engine.logs.reader import read_log
from weblogmine.engine.logs.records import OPTIONAL_COLUMNS, Records, SkippedMember
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.logs.signs import Signs

PIECE_ROWS = 400_000
SAMPLES_PER_REASON = 5
# Signs are read from this many views in each of a few chunks.
SIGN_VIEWS = 3000


@dataclass
class FileSummary:
    """`lines` is the sum of `skipped` and of the views saved, whose fates are settled when sessions are cut."""

    format: str = ""
    lines: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    samples: dict[str, list[str]] = field(default_factory=dict)
    skipped_members: list[dict[str, str]] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)


def parse_log(
    stream: BinaryIO, settings: CleaningSettings, *, server_format: str = "", save: Callable[[pl.DataFrame], None]
) -> FileSummary:
    """Call `save` with bounded pieces of the log's requests, in REQUEST_SCHEMA."""
    return clean_records(read_log(stream, server_format=server_format), settings, save=save)


def clean_records(
    parts: Iterable[Records | SkippedMember], settings: CleaningSettings, *, save: Callable[[pl.DataFrame], None]
) -> FileSummary:
    account, pieces = _Account(settings), _Pieces(save)
    for part in parts:
        if isinstance(part, SkippedMember):
            account.members.append(asdict(part))
            continue
        account.add_records(part)
        if part.frame.height:
            chunk = CleanedChunk(part.frame, _cleaner(settings, part.ignore_case, threading.get_ident()))
            account.add_chunk(chunk)
            pieces.add(chunk.requests())
    pieces.flush()
    return account.summary()


@lru_cache(maxsize=4)
def _cleaner(settings: CleaningSettings, ignore_case: bool, _thread: int) -> Cleaner:
    """A site's files name much the same pages and agents, so a thread keeps its cleaner from one to the next."""
    return Cleaner(settings, ignore_case=ignore_case)


class _Pieces:
    def __init__(self, save: Callable[[pl.DataFrame], None]) -> None:
        self._save = save
        self._waiting: list[pl.DataFrame] = []

    def add(self, requests: pl.DataFrame) -> None:
        for rows in requests.iter_slices(PIECE_ROWS):
            if sum(map(len, self._waiting)) + len(rows) > PIECE_ROWS:
                self.flush()
            self._waiting.append(rows)

    def flush(self) -> None:
        if self._waiting:
            self._save(pl.concat(self._waiting))
        self._waiting = []


class _Account:
    def __init__(self, settings: CleaningSettings) -> None:
        self.members: list[dict[str, str]] = []
        self._formats: Counter[str] = Counter()
        self._skipped: Counter[str] = Counter()
        self._samples: dict[str, list[str]] = {}
        self._fields: set[str] = set()
        self._signs = Signs(settings)
        self._chunks = 0

    def add_records(self, records: Records) -> None:
        self._formats[records.format] += records.frame.height + sum(records.skipped.values())
        self._skipped.update(records.skipped)
        self._fields.update(records.frame.columns)
        for reason, lines in records.samples.items():
            self._samples.setdefault(reason, []).extend(map(mask_line, lines[: self._room(reason)]))

    def add_chunk(self, chunk: CleanedChunk) -> None:
        counts = np.bincount(chunk.fates)
        self._skipped.update({str(FATES[fate]): int(count) for fate, count in enumerate(counts) if fate and count})
        self._add_samples(chunk, [int(fate) for fate in np.flatnonzero(counts) if fate])
        self._chunks += 1
        if self._chunks in (1, 8, 64, 512):
            self._signs.add(chunk.sample_views(SIGN_VIEWS))

    def summary(self) -> FileSummary:
        return FileSummary(
            format=", ".join(name for name, _ in self._formats.most_common(3)),
            lines=self._formats.total(),
            skipped=dict((+self._skipped).most_common()),
            samples=self._samples,
            skipped_members=self.members,
            details={"fields": [name for name in OPTIONAL_COLUMNS if name in self._fields], **self._signs.details()},
        )

    def _add_samples(self, chunk: CleanedChunk, fates: list[int]) -> None:
        wanted = [fate for fate in fates if self._room(FATES[fate])]
        chosen = [
            (FATES[fate], row) for fate in wanted for row in _spread(chunk.fates == fate, self._room(FATES[fate]))
        ]
        if chosen:
            lines = chunk.sample_lines(np.array([row for _, row in chosen]))
            for (reason, _), line in zip(chosen, lines, strict=True):
                self._samples.setdefault(str(reason), []).append(line)

    def _room(self, reason: str) -> int:
        return SAMPLES_PER_REASON - len(self._samples.get(reason, ()))


def _spread(fits: np.ndarray, count: int) -> np.ndarray:
    rows = np.flatnonzero(fits)
    return rows[:: max(len(rows) // count, 1)][:count]
