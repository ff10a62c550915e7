"""Reads an upload into runs of records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs import limits, refusals
from weblogmine.engine.logs.formats.fields import Format
from weblogmine.engine.logs.formats.server_format import compile_server_format
from weblogmine.engine.logs.lines import CHUNK_BYTES, read_chunks
from weblogmine.engine.logs.parser import Parsed, Parser
from weblogmine.engine.logs.records import SAMPLES_PER_REASON, Records, SkippedMember
from weblogmine.engine.logs.unpack import Member, UnpackError, unpack

# Under one chunk, so that a full chunk is passed on at once rather than joined to the next.
_POOL_BYTES = CHUNK_BYTES - 2**20
_SAMPLE_CHARACTERS = 500


def read_log(stream: BinaryIO, *, server_format: str = "") -> Iterator[Records | SkippedMember]:
    """Raises InputError, perhaps after some records, if the upload is damaged, past a limit or holds no request."""
    own_formats = compile_server_format(server_format)
    pool, skipped, logs = _Pool(), list[SkippedMember](), set[int]()
    for number, member in enumerate(unpack(stream)):
        try:
            for runs, size in _read_member(member, own_formats):
                logs.add(number)
                yield from pool.add(runs, size)
        except InputError as error:
            if number in logs or not member.name or isinstance(error, UnpackError):
                raise
            skipped.append(SkippedMember(member.name, str(error)))
    if not logs:
        causes = "".join(f" {member.name}: {member.cause}" for member in skipped[:3])
        raise InputError(f"The archive holds no access log.{causes}")
    yield from pool.drain()
    yield from skipped


def _read_member(member: Member, own_formats: Sequence[Format]) -> Iterator[tuple[list[Records], int]]:
    """Each chunk's records and size. None come before the first request, so other members add no lines."""
    if member.fault:
        raise InputError(member.fault)
    parser, unreported = Parser(own_formats), _Skipped()
    no_rows: list[Records] = []
    for parsed in (parsed for chunk in read_chunks(member.stream) for parsed in parser.parse(chunk)):
        member.stream.count_lines(parsed.lines)
        unreported.add(parsed)
        if runs := parsed.records or no_rows:
            first = replace(runs[0], skipped=dict(unreported.counts), samples=unreported.samples)
            yield [first, *runs[1:]], parsed.size
            no_rows, unreported = [replace(runs[0], frame=runs[0].frame.clear())], _Skipped()
        elif unreported.is_past_limit():
            raise InputError(f"Gave up after {unreported.counts.total():,} lines with no request. {unreported.cause()}")
    if not no_rows:
        raise InputError(unreported.cause())


class _Pool:
    """Joins like records from several chunks or small members, since later stages pay a fixed cost for each run."""

    def __init__(self) -> None:
        self._runs: dict[tuple[str, ...], list[Records]] = {}
        self._bytes = 0

    def add(self, runs: list[Records], size: int) -> Iterator[Records]:
        for run in runs:
            self._runs.setdefault((run.format, *run.frame.columns), []).append(run)
        self._bytes += size
        if self._bytes >= _POOL_BYTES:
            yield from self.drain()

    def drain(self) -> Iterator[Records]:
        while self._runs:
            yield _joined(self._runs.pop(next(iter(self._runs))))
        self._bytes = 0


def _joined(runs: list[Records]) -> Records:
    skipped = sum((Counter(run.skipped) for run in runs), Counter[str]())
    samples = {
        reason: [line for run in runs for line in run.samples.get(reason, [])][:SAMPLES_PER_REASON]
        for reason in skipped.keys() - {"blank"}
    }
    frame = pl.concat([run.frame for run in runs], rechunk=True)
    return replace(runs[0], frame=frame, skipped=dict(skipped), samples=samples)


class _Skipped:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.samples: dict[str, list[str]] = {}
        self._lacking: set[str] = set()
        self._bytes = 0

    def add(self, parsed: Parsed) -> None:
        self._lacking |= parsed.lacking
        if parsed.skipped.is_empty():
            return
        self._bytes += int(parsed.skipped["line"].str.len_bytes().sum())
        samples = pl.col("line").head(SAMPLES_PER_REASON).str.head(_SAMPLE_CHARACTERS)
        for reason, count, lines in parsed.skipped.group_by("reason").agg(pl.len(), samples).sort("reason").rows():
            self.counts[reason] += count
            if reason != "blank":
                self.samples[reason] = (self.samples.get(reason, []) + lines)[:SAMPLES_PER_REASON]

    def is_past_limit(self) -> bool:
        too_many = self.counts.total() > limits.MAX_LINES_BEFORE_FIRST_REQUEST
        return too_many or self._bytes > limits.MAX_BYTES_BEFORE_FIRST_REQUEST

    def cause(self) -> str:
        return refusals.cause(self.counts, self.samples, self._lacking)
