"""Reads transactions: one a line, or a table of orders and their items."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import BinaryIO

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs import limits
from weblogmine.engine.logs.basket_tables import BasketTable, read_basket_table
from weblogmine.engine.logs.cells import commonest_separator, split_cells
from weblogmine.engine.logs.lines import open_utf8, split_lines
from weblogmine.engine.logs.unpack import Member, unpack

_NOT_BASKETS = {
    r'.*\] "[A-Z]+ [^ ]+ HTTP/|#(?:Software|Fields): ': "It is an access log. Upload it as a log, not as baskets.",
    r'\s*[\[{]\s*[\[{]?\s*"': "It is JSON. Baskets are one a line, with commas or spaces between the items.",
}
_EXTRAS = r"(?i)(?:^|/)(?:\.[^./]|__MACOSX|readme|licen[cs]e)"
_WORKBOOK_PARTS = ("[Content_Types].xml", "mimetype", "xl/", "docProps/", "_rels/")
_NUMBERS = r"^[0-9 \t]*$"


@dataclass(frozen=True)
class Baskets:
    # A list of distinct, trimmed names for each basket.
    items: pl.Series
    lines: int
    skipped: dict[str, int]
    # fimi, csv, orders or matrix.
    format: str


def read_baskets(stream: BinaryIO) -> Baskets:
    parts: list[Baskets] = []
    room = limits.MAX_BASKET_BYTES
    for member in unpack(stream):
        if not re.search(_EXTRAS, member.name):
            text = _text(member, room)
            room -= len(text)
            parts += [_baskets(text if text.endswith("\n") else text + "\n")] if text else []
    if not any(len(part.items) for part in parts):
        raise InputError("It holds no baskets." if parts else "It is empty.")
    skipped = sum((Counter(part.skipped) for part in parts), Counter())
    items = pl.concat([part.items for part in parts]).alias("items")
    return Baskets(items, sum(part.lines for part in parts), dict(skipped), parts[0].format)


def _text(member: Member, room: int) -> str:
    if member.fault:
        raise InputError(member.fault)
    if member.name.startswith(_WORKBOOK_PARTS):
        raise InputError("It is a spreadsheet. Save it as CSV UTF-8.")
    data = open_utf8(member.stream).read(room + 1)
    if len(data) > room:
        raise InputError(f"It is over the limit of {limits.size_text(limits.MAX_BASKET_BYTES)} of baskets. Split it.")
    try:
        text = data.decode().replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    except UnicodeDecodeError as error:
        raise InputError("It is not UTF-8 text, so its names would be garbled. Save it as CSV UTF-8.") from error
    if sum(map(text.count, "\n\t;,| ")) > limits.MAX_BASKET_CELLS:
        raise InputError(f"It is over the limit of {limits.MAX_BASKET_CELLS:,} items. Split it.")
    for pattern, cause in _NOT_BASKETS.items():
        if re.match(pattern, text[:4096]):
            raise InputError(cause)
    if text.startswith("```"):
        text = re.sub("(?m)^```.*", "", text)
    # Names that look the same are the same item.
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\x1a", "").replace("\xa0", " "))


def _baskets(text: str) -> Baskets:
    lines = split_lines(text)
    # Excel's note of the separator, and comments at the top.
    comments = re.match(r"(?:(?:sep=.|[#%] .*|@[A-Z].*)\n)*", text)[0]  # type: ignore[index]
    table = _table(text[len(comments) :], lines.slice(comments.count("\n")))
    item = pl.element()
    items = table.items.list.filter(item != "").list.unique(maintain_order=True)
    skipped = Counter(table.skipped) + Counter(header=comments.count("\n"), blank=int((items.list.len() == 0).sum()))
    return Baskets(items.filter(items.list.len() > 0), len(lines), dict(skipped), table.format)


def _table(text: str, lines: pl.Series) -> BasketTable:
    separator, separated = commonest_separator(lines)
    numbers = lines.str.contains(_NUMBERS)
    if lines.filter(numbers).str.contains("[0-9] +[0-9]").sum() > separated or (not separated and _are_words(lines)):
        titles = _titles(numbers)
        return BasketTable(lines.slice(titles).str.extract_all(r"\S+"), {"header": titles}, "fimi")
    rows = split_cells(text, separator if separated else ",")
    filled = rows.filter(rows.list.join("") != "")
    table = read_basket_table(filled) or BasketTable(filled, {}, "csv")
    return BasketTable(table.items, Counter(table.skipped) + Counter(blank=len(rows) - len(filled)), table.format)


def _titles(numbers: pl.Series) -> int:
    """How many lines of words stand above a file that is otherwise numbers."""
    count = int((~numbers).arg_true().max() or 0) + 1 if not numbers.all() else 0  # type: ignore[arg-type]
    return count if count <= 5 and count * 2 < len(numbers) else 0


def _are_words(lines: pl.Series) -> bool:
    """With no separator in the file, whether "a b" is two items, or one, as "whole milk" is."""
    if lines.str.starts_with('"').any():
        return False
    words = lines.str.strip_chars().unique().str.extract_all(r"\S+").list.unique().explode().drop_nulls()
    return words.str.contains(r"[0-9]|^/|^.$").all() or words.n_unique() < len(words)
