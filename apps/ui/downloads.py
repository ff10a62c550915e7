"""Rows as CSV or JSON, for commands and downloads alike."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

Rows = Iterable[Mapping[str, Any]]

# What a spreadsheet would run: at the start of a cell, or of what it may take for one if it splits on ; or tabs.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")
_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(rows: Rows) -> Iterator[str]:
    writer = csv.writer(_Echo(), lineterminator="\r\n")
    for number, row in enumerate(rows):
        if number == 0:
            yield writer.writerow(map(_cell, row))
        yield writer.writerow(map(_cell, row.values()))


def jsonl_lines(rows: Rows) -> Iterator[str]:
    return (_json(as_json_row(row)) + "\n" for row in rows)


def as_json_row(row: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _finite(value) for key, value in row.items()}


def json_lines(rows: Rows) -> Iterator[str]:
    yield "["
    for number, line in enumerate(jsonl_lines(rows)):
        yield ("," if number else "") + line
    yield "]\n"


FORMATS = {
    "csv": (csv_lines, "text/csv; charset=utf-8"),
    "json": (json_lines, "application/json"),
    "jsonl": (jsonl_lines, "application/x-ndjson"),
}


def download(rows: Rows, *, name: str, format: str = "csv") -> StreamingHttpResponse:
    write, content_type = FORMATS[format]
    disposition = content_disposition_header(as_attachment=True, filename=f"{name}.{format}")
    return StreamingHttpResponse(
        in_blocks(write(rows)), content_type=content_type, headers={"Content-Disposition": disposition}
    )


def in_blocks(lines: Iterator[str]) -> Iterator[str]:
    """A write for each line would cost more than making it."""
    while block := "".join(islice(lines, 1000)):
        yield block


def _finite(value: Any) -> Any:
    """JSON has no infinity; "Infinity" is text that both Python and JavaScript convert."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else json.dumps(value)
    return value


def _cell(value: Any) -> Any:
    if isinstance(value, (bool, list, tuple, dict)):
        value = _json(value)
    return _FORMULA_START.sub(r"\1'", value) if isinstance(value, str) else value
