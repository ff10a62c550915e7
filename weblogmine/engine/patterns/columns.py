"""Reading a table of rules or itemsets. Unlike the modules that make one, it does not load Numba.

A set of pages is a list of names or, since text is several times faster to search, *lines*: each name between newlines.
"""

from collections.abc import Iterable

import polars as pl

TRUSTED = pl.col("significant") & ~pl.col("redundant")


def lines_column(name: str) -> pl.Expr:
    return pl.format("\n{}\n", pl.col(name).list.join("\n")).alias(name)


def pages_column(name: str) -> pl.Expr:
    return pl.col(name).str.strip_chars("\n").str.split("\n")


def lines_of(pages: Iterable[str]) -> str:
    return "\n".join(["", *pages, ""])


def pages_of(lines: str) -> list[str]:
    return lines.split("\n")[1:-1]
