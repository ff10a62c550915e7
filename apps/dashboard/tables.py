"""Sorting, searching and paging a Polars frame by the parameters of an address."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, StreamingHttpResponse

from apps.ui import downloads, formats
from weblogmine.engine.patterns.columns import lines_of

Exported = Sequence[str | pl.Expr]

CELL_FORMATS = {
    "count": formats.count,
    "percent": formats.percent,
    "duration": formats.duration,
    "number": formats.number,
    "probability": formats.probability,
    "ratio": formats.ratio,
}


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    explanation: str = ""
    style: str = "count"
    descending: bool = True

    def text(self, row: dict[str, Any]) -> str:
        return CELL_FORMATS[self.style](row[self.name])


@dataclass(frozen=True)
class Order:
    """`?sort=name`, or `-name` for the highest first."""

    name: str
    descending: bool

    @classmethod
    def requested(cls, request: HttpRequest, columns: Sequence[Column], default: str) -> "Order":
        asked = request.GET.get("sort", "")
        return cls.of(asked if asked.removeprefix("-") in {column.name for column in columns} else default)

    @classmethod
    def of(cls, text: str) -> "Order":
        return cls(text.removeprefix("-"), text.startswith("-"))

    def rows(self, frame: pl.DataFrame) -> pl.Series:
        """Row numbers in this order. Ties keep the frame's own, and unknown values go last."""
        by = pl.arg_sort_by(self.name, descending=self.descending, nulls_last=True, maintain_order=True)
        return frame.select(by).to_series()


def page_of(request: HttpRequest, frame: pl.DataFrame, order: Order, columns: Sequence[Column], size: int) -> Page:
    """Its objects are the rows as dicts, with the columns' formatted `cells`."""
    page: Any = Paginator(range(frame.height), size).get_page(request.GET.get("p"))
    rows = frame[order.rows(frame).slice(page.object_list.start, size)].to_dicts()
    page.object_list = [row | {"cells": [(column, column.text(row)) for column in columns]} for row in rows]
    return page


def requested_download(
    request: HttpRequest, frame: pl.DataFrame, order: Order, columns: Exported, name: str
) -> StreamingHttpResponse | None:
    """Every row of the table, in its order, if `?format=` asks for a file."""
    format_ = request.GET.get("format")
    if format_ not in downloads.FORMATS:
        return None
    return downloads.download(frame[order.rows(frame)].select(columns).iter_rows(named=True), name=name, format=format_)


def holding(lines: pl.Expr, search: str, names: pl.Series) -> pl.Expr:
    """Whether a set of pages, each between newlines, has the page meant by what someone typed.

    That is the page of that very name, any page that begins with the text before a final * (/shop/* includes
    /shop), or else any that contains the text, whatever its case.
    """
    if names.index_of(search) is not None:
        return lines.str.contains(lines_of([search]), literal=True)
    if search.endswith("*"):
        start = search[:-1]
        own_page = lines.str.contains(lines_of([start.removesuffix("/")]), literal=True)
        return lines.str.contains(f"\n{start}", literal=True) | own_page
    return lines.str.contains(f"(?i){pl.escape_regex(search)}")


def search_pages(pages: pl.DataFrame, search: str) -> pl.DataFrame:
    """The rows whose `page` matches as in `holding`, except that a page's name also finds longer names."""
    return pages.filter(holding("\n" + pl.col("page") + "\n", search, pages["page"].clear())) if search else pages


def typed(request: HttpRequest, parameter: str) -> str:
    return request.GET.get(parameter, "").strip()[:4000]


def chosen(request: HttpRequest, parameter: str, choices: Sequence[int], default: int) -> int:
    return next((choice for choice in choices if str(choice) == request.GET.get(parameter)), default)
