"""Cuts delimited text, whose rows may differ in length, into trimmed cells."""

import polars as pl

from weblogmine.engine.logs.columns import where
from weblogmine.engine.logs.lines import split_lines

_QUOTED = r'"(?:[^"]|"")*"'


def commonest_separator(lines: pl.Series) -> tuple[str, int]:
    """The separator found outside quotes in most lines, and in how many."""
    unquoted = where(lines, lines.str.contains('"', literal=True), lambda some: some.str.replace_all(_QUOTED, ""))
    counts = {separator: int(unquoted.str.contains(separator, literal=True).sum()) for separator in "\t;,|"}
    return max(counts.items(), key=lambda pair: pair[1])


def split_cells(text: str, separator: str) -> pl.Series:
    """A list of cells for each row. A quoted cell may hold separators and line breaks."""
    rows = split_lines(text)
    if '"' not in text:
        return rows.str.split(separator).list.eval(pl.element().str.strip_chars())
    end = pl.escape_regex(separator)
    cell = rf"(?: *{_QUOTED} *|[^{end}\n]*)"
    if (rows.str.count_matches('"', literal=True) % 2 == 1).any():
        rows = pl.Series([text]).str.extract_all(rf"(?:{cell}{end})*{cell}\n").explode().str.strip_suffix("\n")
    cells = (rows + separator).str.extract_all(cell + end)
    return cells.list.eval(_unquoted(pl.element().str.strip_suffix(separator).str.strip_chars()))


def _unquoted(cell: pl.Expr) -> pl.Expr:
    inside = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return pl.when(cell.str.starts_with('"') & cell.str.ends_with('"')).then(inside.str.strip_chars()).otherwise(cell)
