"""Turns the text that a format finds in its lines into the columns of a record.

A format gives a frame of `row` and any of these, as text:
    time, status, client, forwarded, request (or method, target and query), and the optional columns of a record.
A null means that the line has no such field; "-" or "" that it has one, empty.
"""

from collections.abc import Iterator
from typing import Protocol

import polars as pl

from weblogmine.engine.logs.clients import resolve_clients
from weblogmine.engine.logs.columns import on_distinct, where
from weblogmine.engine.logs.records import OPTIONAL_COLUMNS, REQUIRED_COLUMNS
from weblogmine.engine.logs.times import parse_times

# The column without which a line is no request -> the reason for skipping it.
LACKS = {"target": "no_request", "time": "no_time", "status": "no_status", "client": "no_client"}

_USUAL_METHODS = ["GET", "POST", "HEAD"]


class Format(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def ignore_case(self) -> bool: ...

    def find(self, lines: pl.DataFrame) -> pl.DataFrame | None:
        """The fields of those lines (`row`, `line`) that look like this format; None if there are none."""


def typed(found: pl.DataFrame) -> pl.DataFrame:
    """The required columns, null where unreadable, and the optional ones as they were."""
    absent = pl.Series(dtype=pl.String).clear(found.height)
    field = lambda name: found.get_column(name, default=absent)  # noqa: E731
    method, target = split_request(field("request")) if "request" in found else (field("method"), field("target"))
    if "request" in found and "target" in found:
        method, target = method.fill_null(field("method")), target.fill_null(field("target"))
    return found.select(
        "row",
        time=parse_times(field("time")),
        client=resolve_clients(field("client"), found.get_column("forwarded", default=None)),
        method=method,
        target=read_targets(method, target, found.get_column("query", default=None)),
        status=read_statuses(field("status")),
        **{name: _tidied(found[name]) for name in OPTIONAL_COLUMNS if name in found},
    )


def is_request(typed: pl.DataFrame) -> pl.Series:
    return typed.select(pl.all_horizontal(pl.col(*LACKS).is_not_null())).to_series()


def record_frames(requests: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Apart by whether agents and referrers are logged, since an empty one says something and an absent one nothing."""
    optional = [name for name in OPTIONAL_COLUMNS if name in requests]
    mixed = [name for name in ("agent", "referrer") if name in optional and requests[name].has_nulls()]
    groups = requests.group_by(pl.col(mixed).is_null().name.prefix("no_"), maintain_order=True) if mixed else None
    for frame in [frame for _, frame in groups] if groups else [requests]:
        logged = [name for name in optional if frame[name].null_count() < frame.height]
        yield frame.select(*REQUIRED_COLUMNS, *[_unless_empty(pl.col(name)) for name in logged])


def split_request(requests: pl.Series) -> tuple[pl.Series, pl.Series]:
    method, target, rest = requests.str.splitn(" ", 3).struct.unnest()
    has_spaces = ~rest.str.starts_with("HTTP/")
    if has_spaces.any():
        whole = requests.filter(has_spaces).str.extract(r"^[^ ]+ +(.*?)(?: +HTTP/[0-9.]+)? *$")
        target = target.scatter(has_spaces.arg_true(), whole)
    return method, target


def read_targets(methods: pl.Series, targets: pl.Series, queries: pl.Series | None = None) -> pl.Series:
    return pl.select(pl.when(_is_method(methods)).then(_with_query(_percent_escaped(targets), queries))).to_series()


def read_statuses(texts: pl.Series) -> pl.Series:
    status = texts.cast(pl.Float32, strict=False).cast(pl.Int16, strict=False)
    return pl.select(pl.when(status.is_between(100, 999)).then(status)).to_series()


def _is_method(methods: pl.Series) -> pl.Series:
    usual = methods.is_in(_USUAL_METHODS)
    return usual if usual.all() else on_distinct(methods, lambda names: names.str.contains(r"^[A-Z][A-Z_-]{2,23}$"))


def _with_query(targets: pl.Series, queries: pl.Series | None) -> pl.Expr:
    target = _unless_empty(pl.lit(targets))
    if queries is None:
        return target
    query = _unless_empty(pl.lit(queries).str.strip_prefix("?"))
    is_apart = query.is_not_null() & ~target.str.contains("?", literal=True)
    return pl.when(is_apart).then(target + "?" + query).otherwise(target)


def _unless_empty(text: pl.Expr) -> pl.Expr:
    return pl.when((text != "-") & (text != "")).then(text)


def _tidied(texts: pl.Series) -> pl.Series:
    if texts.name == "referrer":
        return _percent_escaped(texts)
    escaped = texts.str.contains("\\", literal=True)
    return where(texts, escaped, lambda some: some.str.replace_many(["\\x22", "\\x5C"], ['"', "\\"]))


def _percent_escaped(addresses: pl.Series) -> pl.Series:
    """Servers write a raw byte as \\xC3; a browser would have sent %C3."""
    escaped = addresses.str.contains("\\", literal=True)
    return where(addresses, escaped, lambda some: some.str.replace_all(r"\\x([0-9a-fA-F]{2})", "%${1}"))
