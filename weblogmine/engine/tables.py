"""Reads uploaded CSV tables with named columns: cases, ratings and links."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import IO

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.numerals import BLANK, Mark, is_number, readings, without_blanks

MAX_BYTES = 500_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000

_SEPARATORS = "\t;,|"  # on a tie the earlier wins: a comma is the likelier to be part of a value
_HEAD_ROWS = 200
_BATCH_ROWS = 5_000
_LONGEST_LINE = 1_000_000
_ROW = "\0row"  # the row's number in a spreadsheet, under a name that no file can use
_TOTAL = r"(?i)^(?:(?:grand )?totals?|sum|summe|gesamt|totaal|totale):?$"


def read_table(stream: IO[bytes]) -> pl.DataFrame:
    """Read a seekable stream of UTF-8 CSV, as people save it, or raise an InputError that names the cause.

    Titles, empty rows and a totals row are left out, and empty cells are null. A column is Int64, Float64 or
    Boolean if all its values are, and otherwise String. Use `find_column` and `require_numbers` on the result.
    """
    table, separator = _rows(stream)
    _refuse_second_header(table)
    return _typed(table, separator).drop(_ROW)


def read_texts(stream: IO[bytes]) -> pl.DataFrame:
    """As `read_table`, with every column left as text, so that no doubt about a number can stop it."""
    return _rows(stream)[0].drop(_ROW)


def _rows(stream: IO[bytes]) -> tuple[pl.DataFrame, str]:
    check_size(stream.seek(0, io.SEEK_END))
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
    try:
        cells, separator = _read_cells(text)
    except UnicodeDecodeError:
        raise InputError('The file is not UTF-8 text. Save it as "CSV UTF-8".') from None
    finally:
        text.detach()
    table = _without_footer(_under_header(cells))
    if table.is_empty():
        raise InputError("The table has column names but no rows.")
    return table, separator


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The table is larger than the limit of {MAX_BYTES // 1_000_000} MB.")


def find_column(table: pl.DataFrame, *names: str) -> str | None:
    """The column called by the first of `names` that the table has, whatever its case, spaces and punctuation."""
    columns = {_key(column): column for column in reversed(table.columns)}
    exact = {column: column for column in table.columns}
    return next(filter(None, (exact.get(name) or columns.get(_key(name)) for name in names)), None)


def require_numbers(column: pl.Series) -> pl.Series:
    """A column of `read_table` as Float64, or an InputError that names the value in the way."""
    if column.dtype != pl.String or not len(texts := without_blanks(column.drop_nulls())):
        return column.cast(pl.Float64, strict=False)
    odd = texts.filter(~is_number(texts))
    if len(odd):
        raise InputError(f'Column "{column.name}" should hold numbers, but has "{odd[0][:60]}". Correct or empty it.')
    raise InputError(f'Column "{column.name}" mixes units or decimal marks. Write all its numbers in one way.')


def _key(name: str) -> str:
    return re.sub(r"[\s_.-]+", "", name).casefold()


def _read_cells(text: io.TextIOWrapper) -> tuple[pl.DataFrame, str]:
    lines = iter(lambda: text.readline(_LONGEST_LINE), "")
    head = list(islice(lines, _HEAD_ROWS))
    separator = max(_SEPARATORS, key=lambda candidate: _regularity(head, candidate))
    # An unclosed quote swallows this last, empty row, which is how it is noticed.
    rows = csv.reader(chain(head, lines, ["\n", "\n"]), delimiter=separator, skipinitialspace=True)
    try:
        cells = pl.concat(_batches(rows), how="diagonal")
    except csv.Error:
        raise InputError(f"A cell near line {rows.line_num} is too long. Is a closing quote missing?") from None
    if not cells.item(-1, "empty"):
        raise InputError(f"Row {cells.height} opens a quote that is never closed.")
    return cells.with_row_index(_ROW, offset=1).filter(~pl.col("empty")).drop("empty"), separator


def _regularity(lines: list[str], separator: str) -> int:
    """How many rows the separator cuts into one and the same number of cells."""
    rows = csv.reader((line[:100_000] for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
    except csv.Error:
        return 0


def _batches(rows: Iterator[list[str]]) -> Iterator[pl.DataFrame]:
    height, width = 0, 1
    while batch := list(islice(rows, _BATCH_ROWS)):
        height, width = height + len(batch), max(width, *map(len, batch))
        if width > MAX_COLUMNS:
            raise InputError(f"The table has more than the limit of {MAX_COLUMNS:,} columns.")
        if height * width > MAX_CELLS:
            raise InputError(f"The table has more than the limit of {MAX_CELLS:,} cells.")
        columns = list(zip_longest(*batch)) or [(None,) * len(batch)]
        frame = pl.DataFrame([pl.Series(str(place), cells, pl.String) for place, cells in enumerate(columns, 1)])
        tidy = pl.all().str.replace_all("[\0\ufeff\u200b]", "").str.strip_chars().str.normalize("NFC").replace("", None)
        yield frame.select(tidy).with_columns(empty=pl.all_horizontal(pl.all().is_null()))


def _under_header(cells: pl.DataFrame) -> pl.DataFrame:
    """The rows below the header, in columns named by it."""
    cells = cells.filter(~pl.col("1").str.contains("^(?:```|(?i)sep=.?$)").fill_null(False))
    if cells.is_empty():
        raise InputError("The file is empty.")
    place = _header_place(cells.drop(_ROW).head(_HEAD_ROWS))
    header, body = cells.drop(_ROW).row(place, named=True), cells.slice(place + 1)
    named = {column: name for column, name in header.items() if name is not None}
    _refuse_numbers_as_names(named, body, cells.item(place, _ROW))
    body = body.filter(~pl.all_horizontal(pl.col(column).eq_missing(pl.lit(name)) for column, name in named.items()))
    names = {}
    for column, name in header.items():
        if name is not None or body[column].count():
            names[column] = " ".join(name.split()) if name else _name_unnamed(body, column, list(named)[-1])
    repeated = [name for name, count in Counter(names.values()).items() if count > 1]
    if repeated:
        raise InputError(f'Two columns are named "{repeated[0]}". Rename one.')
    return body.select(_ROW, *names).rename(names)


def _header_place(head: pl.DataFrame) -> int:
    """The first row as full as the data. Titles fill fewer cells, and an index column may have no name."""
    filled = head.select(pl.all().is_not_null()).to_numpy()
    wide = filled.sum(axis=1) > 1
    if not wide.any():
        return 0
    usual = filled[wide].mean(axis=0) > 0.5
    usual[usual.argmax()] = False
    return int((wide & filled[:, usual].all(axis=1)).argmax())


def _refuse_numbers_as_names(named: dict[str, str], body: pl.DataFrame, row: int) -> None:
    numeric = _numeric_columns(body.select(list(named)))
    if numeric and is_number(pl.Series([named[column] for column in numeric])).all():
        raise InputError(
            f'Row {row} should name the columns, but has the number "{named[numeric[0]]}". '
            "Give each column a name in words, in the first row."
        )


def _name_unnamed(body: pl.DataFrame, column: str, last_named: str) -> str:
    if int(column) < int(last_named):
        return f"column {column}"
    row, value = body.select(_ROW, column).drop_nulls().row(0)
    raise InputError(
        f'Row {row} has more cells than there are column names: "{value[:60]}" is left over. '
        "Put quotes around any value that holds the separator."
    )


def _numeric_columns(rows: pl.DataFrame) -> list[str]:
    """The columns whose first values are all numbers."""
    head = rows.head(_HEAD_ROWS)
    if head.is_empty():
        return []
    cells = pl.concat([pl.DataFrame({"column": texts.name, "text": texts}) for texts in head])
    cells = cells.filter(~pl.col("text").str.contains(BLANK))
    cells = cells.with_columns(number=is_number(cells["text"]))
    return cells.filter(pl.col("number").all().over("column"))["column"].unique(maintain_order=True).to_list()


def _without_footer(table: pl.DataFrame) -> pl.DataFrame:
    """Drop rows of dashes, and from the end, totals and one-cell notes."""
    table = table.filter(~pl.all_horizontal(pl.exclude(_ROW).str.contains("^[-–—=]+$").fill_null(True)))
    footer = 0
    for row in table.drop(_ROW).tail(5).reverse().iter_rows():
        texts = pl.Series(row, dtype=pl.String).drop_nulls()
        words = without_blanks(texts.filter(~is_number(texts)))
        is_note = len(texts) == 1 and len(row) > 2
        if len(words) != 1 or not (is_note or (len(texts) > 1 and re.match(_TOTAL, words[0]))):
            break
        footer += 1
    return table.head(table.height - footer)


def _refuse_second_header(table: pl.DataFrame) -> None:
    numeric = _numeric_columns(table.drop(_ROW).slice(1)) if table.height > 2 else []
    first = without_blanks(pl.Series([table.item(0, column) for column in numeric], dtype=pl.String).drop_nulls())
    if len(first) and not is_number(first).any():
        raise InputError(
            f'Row {table.item(0, _ROW)} has "{first[0][:60]}" where the rows below have numbers. '
            "Correct it, or delete the row if it holds units or more column names."
        )


def _typed(table: pl.DataFrame, separator: str) -> pl.DataFrame:
    candidates = {name: readings(without_blanks(table[name].unique())) for name in _numeric_columns(table.drop(_ROW))}
    marks = {name: _possible_marks(values) for name, values in candidates.items()}
    proven = {possible[0] for possible in marks.values() if len(possible) == 1}
    for name, values in candidates.items():
        if marks[name]:
            mark = _choose_mark(table[[_ROW, name]], values, marks[name], proven, separator)
            table = table.with_columns(_as_numbers(table[name], values["text"], values[mark]))
    return table.with_columns(_as_booleans(column) for column in table if column.dtype == pl.String)


def _possible_marks(values: pl.DataFrame) -> list[Mark]:
    marks: list[Mark] = [".", ","]
    return [mark for mark in marks if not values[mark].has_nulls() and values["unit"].drop_nulls().n_unique() < 2]


def _choose_mark(column: pl.DataFrame, values: pl.DataFrame, marks: list[Mark], proven: set[Mark], sep: str) -> Mark:
    """1.234 is read as the rest of its column demands, or failing that, the rest of the file."""
    doubtful = values.filter(pl.col(".") != pl.col(","))["text"]
    if len(marks) == 1 or doubtful.is_empty():
        return marks[0]
    if len(proven) == 1:
        return next(iter(proven))
    if sep == "," and not doubtful.str.contains(",").any():
        return "."
    name = column.columns[1]
    row, value = column.filter(column[name].is_in(doubtful.implode())).row(0)
    raise InputError(
        f'Row {row}, column "{name}": "{value}" could have a decimal mark or a thousands separator. '
        "Save the numbers without thousands separators, and with other than three decimals."
    )


def _as_numbers(column: pl.Series, texts: pl.Series, values: pl.Series) -> pl.Series:
    whole = ((values == values.round()) & (values.abs() < 2**53)).all()
    return column.replace_strict(texts, values, default=None).cast(pl.Int64 if whole else pl.Float64)


def _as_booleans(column: pl.Series) -> pl.Series:
    if column.count() and column.str.contains("(?i)^(?:true|false)$").all():
        return column.str.to_lowercase() == "true"
    return column
