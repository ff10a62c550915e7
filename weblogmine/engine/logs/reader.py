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
from weblogmine.engine.logs.lines import read_chunks
from weblogmine.engine.logs.parser import Parsed, Parser
from weblogmine.engine.logs.records import Records, SkippedMember
from weblogmine.engine.logs.unpack import Member, UnpackError, unpack

_SAMPLES = 5
_SAMPLE_CHARACTERS = 500


def read_log(stream: BinaryIO, *, server_format: str = "") -> Iterator[Records | SkippedMember]:
    """Raises InputError, perhaps after some records, if the upload is damaged, past a limit or holds no request."""
    own_formats = compile_server_format(server_format)
    skipped: list[SkippedMember] = []
    found = False
    for member in unpack(stream):
        started = False
        try:
            for records in _read_member(member, own_formats):
                started = found = True
                yield records
        except InputError as error:
            if started or not member.name or isinstance(error, UnpackError):
                raise
            skipped.append(SkippedMember(member.name, str(error)))
    if not found:
        causes = "".join(f" {member.name}: {member.cause}" for member in skipped[:3])
        raise InputError(f"The archive holds no access log.{causes}")
    yield from skipped


def _read_member(member: Member, own_formats: Sequence[Format]) -> Iterator[Records]:
    """Yields nothing before the first request, so a member that is no log leaves no lines in the accounts."""
    if member.fault:
        raise InputError(member.fault)
    parser, unreported = Parser(own_formats), _Skipped()
    latest: Records | None = None
    for chunk in read_chunks(member.stream):
        parsed = parser.parse(chunk)
        unreported.add(parsed)
        if batch := parsed.records or ([replace(latest, frame=latest.frame.clear())] if latest else []):
            latest = batch[0]
            yield replace(latest, skipped=dict(unreported.counts), samples=unreported.samples)
            yield from batch[1:]
            unreported = _Skipped()
        elif unreported.is_past_limit():
            raise InputError(f"Gave up after {unreported.counts.total():,} lines with no request. {unreported.cause()}")
    if latest is None:
        raise InputError(unreported.cause())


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
        samples = pl.col("line").head(_SAMPLES).str.head(_SAMPLE_CHARACTERS)
        for reason, count, lines in parsed.skipped.group_by("reason").agg(pl.len(), samples).sort("reason").rows():
            self.counts[reason] += count
            if reason != "blank":
                self.samples[reason] = (self.samples.get(reason, []) + lines)[:_SAMPLES]

    def is_past_limit(self) -> bool:
        too_many = self.counts.total() > limits.MAX_LINES_BEFORE_FIRST_REQUEST
        return too_many or self._bytes > limits.MAX_BYTES_BEFORE_FIRST_REQUEST

    def cause(self) -> str:
        return refusals.cause(self.counts, self.samples, self._lacking)
