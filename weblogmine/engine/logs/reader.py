"""Reads an upload into runs of records."""

from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.records import Records, SkippedMember
from weblogmine.engine.logs.unpack import unpack

_LINE = (
    r'(?<client>\S+) \S+ \S+ \[(?<time>[^\]]+)\] "(?<method>[A-Z]+) (?<target>\S+)[^"]*" (?<status>\d{3}) \S+'
    r'(?: "(?<referrer>[^"]*)" "(?<agent>[^"]*)")?'
)


def read_log(stream: BinaryIO, *, server_format: str = "") -> Iterator[Records | SkippedMember]:
    found = False
    for member in unpack(stream):
        rest = b""
        while (data := member.stream.read(2**22)) or rest:
            data, _, rest = (rest + (data or b"\n")).rpartition(b"\n")
            lines = pl.Series(data.decode("utf-8-sig", "replace").split("\n"))
            frame = lines.str.extract_groups(_LINE).struct.unnest()
            frame = frame.with_columns(
                pl.col("time").str.to_datetime("%d/%b/%Y:%H:%M:%S %z", strict=False).dt.epoch("s"),
                pl.col("status").cast(pl.Int16),
                pl.col("referrer", "agent").replace(["-", ""], None),
            ).drop_nulls("time")
            found = found or frame.height > 0
            missed = len(lines) - frame.height
            yield Records(frame, "combined", skipped={"unreadable": missed} if missed else {})
    if not found:
        raise InputError("No line of it is in a known access-log format.")
