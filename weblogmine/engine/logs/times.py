"""Reads the ways that logs spell a time. One without a zone is taken as UTC."""

from functools import partial

import polars as pl

from weblogmine.engine.logs.columns import first_answer, on_distinct, on_runs, where

_EARLIEST, _LATEST = 631_152_000, 4_102_444_800  # 1990 and 2100
_ZONE = r"^ ?(?:Z|UTC|GMT)?(?:(?<sign>[+-])(?<hours>[01][0-9]):?(?<minutes>[0-5][0-9])?(?: [A-Z]+)?)?(?<end>)$"
# Those that stand for one offset only, unlike CST, IST and BST.
_ZONE_NAMES = {" CEST": " +0200", " CET": " +0100", " EEST": " +0300", " EET": " +0200", " JST": " +0900"} | {
    " EST": " -0500", " EDT": " -0400", " MST": " -0700", " MDT": " -0600", " PST": " -0800", " PDT": " -0700"
}  # fmt: skip
_CLOCK = r"([0-9]{2}:[0-9]{2}:[0-9]{2})"
# Rarer spellings, rewritten to one of the two usual ones.
_RESPELLINGS = (
    (rf"^([0-9]{{4}})[/.-]([0-9]{{2}})[/.-]([0-9]{{2}})[ T:_]{_CLOCK}", "${1}-${2}-${3}T${4}"),
    (rf"^(?:[A-Za-z]{{3}}, )?([0-9]{{1,2}})[ /-]([A-Za-z]{{3}})[ /-]([0-9]{{4}})[ :]{_CLOCK}", "${1}/${2}/${3}:${4}"),
    (rf"^[A-Za-z]{{3}} ([A-Za-z]{{3}}) +([0-9]{{1,2}}) {_CLOCK}[.0-9]*(.*) ([0-9]{{4}})$", "${2}/${1}/${5}:${3}${4}"),
    (rf"^([A-Za-z]{{3}}) +([0-9]{{1,2}}),? ([0-9]{{4}}) {_CLOCK}", "${2}/${1}/${3}:${4}"),
    (r"^([0-9]{4})([0-9]{2})([0-9]{2})T([0-9]{2})([0-9]{2})([0-9]{2})", "${1}-${2}-${3}T${4}:${5}:${6}"),
    (rf"^([0-9]{{1,2}}/[A-Za-z]{{3}})[a-z]+/([0-9]{{4}}):{_CLOCK}", "${1}/${2}:${3}"),
    (rf"^(.{{11}}:){_CLOCK}[: ][0-9]{{3,6}}( |$)", "${1}${2}${3}"),
    (r"^([0-9]/)", "0${1}"),
    (r"^(.{10})[ T]([0-9]:[0-9]{2}:)", "${1}T0${2}"),
    (r"^(.{10})[ T]([0-9]{2}:[0-9]{2})$", "${1}T${2}:00"),
)


def parse_times(texts: pl.Series) -> pl.Series:
    """Whole seconds since the epoch, or null."""
    return on_runs(texts, _seconds)


def _seconds(texts: pl.Series) -> pl.Series:
    seconds = first_answer(texts, [_common_log, _iso, _epoch, partial(on_distinct, convert=_respelled)])
    return where(seconds, ~seconds.is_between(_EARLIEST, _LATEST), lambda wrong: wrong.clear(len(wrong)))


def _common_log(texts: pl.Series) -> pl.Series:
    return _clock_and_zone(texts, 20, "%d/%b/%Y:%H:%M:%S", (2, "/"))


def _iso(texts: pl.Series) -> pl.Series:
    return _clock_and_zone(texts, 19, "%Y-%m-%dT%H:%M:%S", (10, "T"))


def _clock_and_zone(texts: pl.Series, width: int, layout: str, mark: tuple[int, str]) -> pl.Series:
    # Polars parses fixed widths several times faster than zones or fractions, and fails slowly, hence the mark.
    marked = texts.str.slice(mark[0], 1) == mark[1]
    if not marked.any():
        return pl.Series(dtype=pl.Int64).clear(len(texts))
    text = pl.when(marked).then(texts)
    clock = text.str.head(width).str.to_datetime(layout, time_unit="ms", strict=False, cache=False)
    parts = pl.select(
        clock=clock.to_physical() // 1000, zone=text.str.slice(width).str.strip_chars_start(".,0123456789")
    )
    zones = parts["zone"]
    return parts["clock"] - (_offsets(zones[:1]) if zones.eq_missing(zones[:1]).all() else on_distinct(zones, _offsets))


def _offsets(zones: pl.Series) -> pl.Series:
    size = pl.col("hours").cast(pl.Int64).fill_null(0) * 3600 + pl.col("minutes").cast(pl.Int64).fill_null(0) * 60
    signed = pl.when(pl.col("sign") == "-").then(-size).when(pl.col("end").is_not_null()).then(size)
    return zones.str.extract_groups(_ZONE).struct.unnest().select(signed).to_series()


def _epoch(texts: pl.Series) -> pl.Series:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by size."""
    whole = texts.cast(pl.Int64, strict=False).fill_null(
        texts.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    )
    unit = pl.when(whole > 10**17).then(10**9).when(whole > 10**14).then(10**6).when(whole > 10**11).then(10**3)
    return pl.select(whole // unit.otherwise(1)).to_series()


def _respelled(texts: pl.Series) -> pl.Series:
    texts = texts.str.strip_chars("[] ")
    for pattern, spelling in _RESPELLINGS:
        texts = texts.str.replace(pattern, spelling)
    named = ~texts.str.contains("[+-][0-9]{2}:?[0-9]{2} [A-Z]+$")
    texts = where(texts, named, lambda some: some.str.replace_many(_ZONE_NAMES))
    return first_answer(texts, [_iso, _common_log])
