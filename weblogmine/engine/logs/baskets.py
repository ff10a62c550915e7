"""Reads transactions, one a line."""

from dataclasses import dataclass
from typing import BinaryIO

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.unpack import unpack


@dataclass(frozen=True)
class Baskets:
    items: pl.Series
    lines: int
    skipped: dict[str, int]
    format: str


def read_baskets(stream: BinaryIO) -> Baskets:
    text = "".join(member.stream.read(2**30).decode("utf-8-sig", "replace") for member in unpack(stream))
    lines = pl.Series("items", text.splitlines(), pl.String)
    separator = "," if "," in text else " "
    item = pl.element().str.strip_chars()
    items = lines.str.split(separator).list.eval(item.filter(item != "")).list.unique(maintain_order=True)
    items = items.filter(items.list.len() > 0)
    if items.is_empty():
        raise InputError("The file is empty.")
    blank = len(lines) - len(items)
    return Baskets(items, len(lines), {"blank": blank} if blank else {}, "csv" if separator == "," else "fimi")
