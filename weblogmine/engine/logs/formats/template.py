"""Text formats, declared as a regular expression whose quotes are the line's quotes."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from weblogmine.engine.logs.columns import keep, where

_WHOLE_FIELD = re.compile(r"\(\?<(\w+)>\.\*\)")


@dataclass(frozen=True)
class Template:
    """Lines and pattern are both cut at their quotes, and matched piece by piece.

    That is several times faster than one expression: the long pieces, such as `(?<agent>.*)`, need no matching at all.
    So a group cannot span a quote, and the first group in a piece must not be optional.
    """

    name: str
    pattern: str
    # Expressions found in every such line. They only save the time of cutting other lines.
    hints: tuple[str, ...] = ()
    # Works out fields from the groups and the pieces (field_0, field_1 and so on), and may drop lines.
    derive: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    ignore_case: bool = False

    def find(self, lines: pl.DataFrame) -> pl.DataFrame | None:
        for hint in self.hints:
            lines = keep(lines, lines["line"].str.contains(hint))
            if lines.is_empty():
                return None
        patterns = self.pattern.split('"')
        pieces = escape_quotes(lines["line"]).str.splitn('"', len(patterns)).struct.unnest()
        found = keep(pieces.with_columns(lines["row"]), pieces[:, -1].is_not_null())
        for column, pattern in zip(pieces.columns, patterns, strict=True):
            found = _match(found, column, pattern)
            if found.is_empty():
                return None
        found = self.derive(found) if self.derive else found
        return found if found.height else None

    def groups(self, piece: int, texts: pl.Series) -> pl.DataFrame:
        """The fields in texts that each stood after so many quotes; null where one does not fit."""
        return _groups(texts, self.pattern.split('"')[piece])


def escape_quotes(lines: pl.Series) -> pl.Series:
    """From Apache's spelling to nginx's, which leaves no quote inside a field."""
    escaped = lines.str.contains("\\", literal=True)
    return where(lines, escaped, lambda some: some.str.replace_many(["\\\\", '\\"'], ["\\x5C", "\\x22"]))


def _match(found: pl.DataFrame, column: str, pattern: str) -> pl.DataFrame:
    if whole := _WHOLE_FIELD.fullmatch(pattern):
        return found.rename({column: whole[1]})
    piece = found[column]
    if pattern == ".*":
        return found
    if re.fullmatch(r"[\w ,:=]*", pattern):
        return keep(found, piece == pattern)
    if "(?<" not in pattern:
        return keep(found, piece.str.contains(_anchored(pattern)))
    groups = _groups(piece, pattern)
    return keep(found.hstack(groups), groups[:, 0].is_not_null())


def _groups(texts: pl.Series, pattern: str) -> pl.DataFrame:
    return texts.str.extract_groups(_anchored(pattern)).struct.unnest()


def _anchored(pattern: str) -> str:
    return "^" + (pattern.removesuffix(".*") if pattern.endswith(".*") else pattern + "$")
