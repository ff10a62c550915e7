"""Reading logs into stored requests. Cleaning has a high fixed cost, so small logs are cleaned together."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import BinaryIO

import numpy as np
import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.cleaner import CleanedChunk, Cleaner
from weblogmine.engine.logs.reader import read_log
from weblogmine.engine.logs.records import Records, SkippedMember
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.logs.summary import Account, FileSummary

PIECE_ROWS = 400_000
ROWS_WORTH_CLEANING = 20_000

Save = Callable[[int, pl.DataFrame], None]


def parse_logs(
    logs: Iterable[tuple[int, BinaryIO]], settings: CleaningSettings, *, server_format: str = "", save: Save
) -> dict[int, FileSummary | InputError]:
    """Each log comes with a number. Calls `save` with that and bounded pieces of its requests, in REQUEST_SCHEMA.

    A log that is refused may have had some pieces saved.
    """
    batch, refusals = _Batch(settings, save), dict[int, InputError]()
    for log, stream in logs:
        try:
            for part in read_log(stream, server_format=server_format):
                batch.add(log, part)
        except InputError as refusal:
            refusals[log] = refusal
    batch.finish()
    return {**{log: account.summary() for log, account in batch.accounts.items()}, **refusals}


class _Batch:
    def __init__(self, settings: CleaningSettings, save: Save) -> None:
        self.accounts: defaultdict[int, Account] = defaultdict(lambda: Account(settings))
        self._settings = settings
        self._pieces = _Pieces(save)
        self._waiting: defaultdict[tuple[bool, tuple[str, ...]], list[tuple[int, pl.DataFrame]]] = defaultdict(list)
        self._rows = 0

    def add(self, log: int, part: Records | SkippedMember) -> None:
        if isinstance(part, SkippedMember):
            self.accounts[log].members.append(asdict(part))
            return
        self.accounts[log].add_records(part)
        if part.frame.height:
            self._waiting[part.ignore_case, tuple(part.frame.columns)].append((log, part.frame))
            self._rows += part.frame.height
        if self._rows >= ROWS_WORTH_CLEANING:
            self._clean_waiting()

    def finish(self) -> None:
        self._clean_waiting()
        self._pieces.flush()

    def _clean_waiting(self) -> None:
        for (ignore_case, _), runs in self._waiting.items():
            logs = np.repeat([log for log, _ in runs], [frame.height for _, frame in runs])
            records = pl.concat([frame for _, frame in runs], rechunk=True).with_columns(log=logs)
            chunk = CleanedChunk(records, _cleaner(self._settings, ignore_case, threading.get_ident()))
            self._account_for(chunk, runs)
            for log, requests in _by_log(chunk.requests()):
                self._pieces.add(log, requests)
        self._waiting.clear()
        self._rows = 0

    def _account_for(self, chunk: CleanedChunk, runs: list[tuple[int, pl.DataFrame]]) -> None:
        samples, start = list[tuple[Account, int]](), 0
        for log, frame in runs:
            account = self.accounts[log]
            samples += [(account, start + row) for row in account.add_fates(chunk.fates[start : start + frame.height])]
            start += frame.height
        if samples:
            lines = chunk.sample_lines(np.array([row for _, row in samples]))
            for (account, row), line in zip(samples, lines, strict=True):
                account.add_sample(chunk.fates[row], line)
        # Signs are about how a server logs, so the last of its small files speaks for the rest.
        account.add_signs(chunk)


def _by_log(requests: pl.DataFrame) -> Iterable[tuple[int, pl.DataFrame]]:
    if requests.height and (requests["log"] == requests["log"][0]).all():
        return [(requests["log"][0], requests.drop("log"))]
    return ((log, rows) for (log,), rows in requests.partition_by("log", as_dict=True, include_key=False).items())


@lru_cache(maxsize=4)
def _cleaner(settings: CleaningSettings, ignore_case: bool, _thread: int) -> Cleaner:
    """A site's files name much the same pages and agents, so a thread keeps its cleaner from one to the next."""
    return Cleaner(settings, ignore_case=ignore_case)


class _Pieces:
    def __init__(self, save: Save) -> None:
        self._save = save
        self._waiting: defaultdict[int, list[pl.DataFrame]] = defaultdict(list)
        self._rows = 0

    def add(self, log: int, requests: pl.DataFrame) -> None:
        for rows in requests.iter_slices(PIECE_ROWS):
            if self._rows + len(rows) > PIECE_ROWS:
                self.flush()
            self._waiting[log].append(rows)
            self._rows += len(rows)

    def flush(self) -> None:
        for log, frames in self._waiting.items():
            self._save(log, pl.concat(frames))
        self._waiting.clear()
        self._rows = 0
