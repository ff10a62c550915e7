"""Numbers as spreadsheets write them: 1,234.5, 1.234,5, 1 234,5, (20), 20-, $12 and 12 %."""

from typing import Literal

import polars as pl

Mark = Literal[".", ","]

# In a column of numbers these stand for no value. In a column of text, "NA" may well be North America.
BLANK = r"(?i)^(?:[-–—?]+|n/?a|nan|null|none|#(?:n/a|div/0!|value!|ref!|num!|name\?|null!))$"
_UNIT = r"[\p{Sc}%]| [A-Za-z]{1,3}$|^[A-Z]{3} "
# Leading zeros and very long runs of digits mark a code, which arithmetic would spoil.
_WHOLE = r"(?:0|[1-9][0-9]{0,14}|[1-9][0-9]{0,2}(?:GROUP[0-9]{3})+|[1-9][0-9]?(?:GROUP[0-9]{2})+GROUP[0-9]{3})"
_PATTERNS = {
    mark: rf"^[-+]?(?:{_WHOLE.replace('GROUP', group)}(?:[{mark}][0-9]+)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,2}})?$"
    for mark, group in ((".", "[, '’]"), (",", "[. '’]"))
}


def readings(texts: pl.Series) -> pl.DataFrame:
    """Each text with its `unit` and its value under either decimal mark (columns "." and ","), null if it has none."""
    plain = pl.col("text").str.normalize("NFKC").str.replace_all("[−–]", "-")
    bare = (
        plain.str.replace(_UNIT, "")
        .str.strip_chars()
        .str.replace(r"^\((.*)\)$", "-$1")
        .str.replace(r"^(.+)-$", "-$1")
        .str.replace(r"^- ", "-")
    )
    frame = texts.to_frame("text").with_columns(bare=bare, unit=plain.str.extract(f"({_UNIT})").str.strip_chars())
    return frame.select("text", "unit", *(_value(mark).alias(mark) for mark in _PATTERNS))


def _value(mark: str) -> pl.Expr:
    digits = pl.col("bare").str.replace_all(f"[^-+0-9eE{mark}]", "").str.replace(",", ".", literal=True)
    return pl.when(pl.col("bare").str.contains(_PATTERNS[mark])).then(digits.cast(pl.Float64, strict=False))


def is_number(texts: pl.Series) -> pl.Series:
    both = readings(texts)
    return both["."].is_not_null() | both[","].is_not_null()


def without_blanks(texts: pl.Series) -> pl.Series:
    return texts.filter(~texts.str.contains(BLANK))
