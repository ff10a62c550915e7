"""Offers each line to the formats in a fixed order, so what it means never depends on its neighbours."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from weblogmine.engine.logs import limits, shortcut, wrappers
from weblogmine.engine.logs.columns import keep
from weblogmine.engine.logs.formats import fields, json_keys, json_lines, ncsa, proxies, w3c
from weblogmine.engine.logs.formats.fields import Format
from weblogmine.engine.logs.lines import Chunk, batches
from weblogmine.engine.logs.records import Records
from weblogmine.engine.logs.refusals import ERROR_MESSAGE

NCSA_FORMATS = (ncsa.COMBINED, ncsa.FORWARDED_FIRST, ncsa.TRAEFIK_1, ncsa.COMMON)
PROXY_FORMATS = (
    proxies.HAPROXY,
    proxies.ISTIO,
    proxies.ENVOY,
    proxies.ALB,
    proxies.ELB,
    proxies.EARLY_ELB,
    proxies.S3,
    proxies.NGINX_PROXY_MANAGER,
)
HEADERLESS_FORMATS = (w3c.IIS_DEFAULT, w3c.CLOUDFRONT_DEFAULT)
JSON_FORMATS: tuple[Format, ...] = (
    json_keys.CADDY,
    json_keys.TRAEFIK,
    json_keys.CLOUDFLARE,
    json_keys.GOOGLE_CLOUD,
    json_keys.CLOUDFRONT,
    json_keys.ANY_JSON,
)
_READINGS = 3


@dataclass
class Parsed:
    """What some lines held."""

    records: list[Records] = field(default_factory=list)
    # The `line` and `reason` of those that gave no record.
    skipped: pl.DataFrame = field(default_factory=pl.DataFrame)
    # Required columns missing from lines that are otherwise requests.
    lacking: set[str] = field(default_factory=set)
    size: int = 0

    @property
    def lines(self) -> int:
        return self.skipped.height + sum(run.frame.height for run in self.records)


class Parser:
    """Reads the chunks of one file, in order."""

    def __init__(self, own_formats: Sequence[Format] = ()) -> None:
        self._own_formats = own_formats
        self._directives = w3c.Directives()

    def parse(self, chunk: Chunk) -> Iterator[Parsed]:
        text = chunk.text
        if not (self._own_formats or self._directives.in_force) and shortcut.is_worthwhile(text):
            records, rest = shortcut.read_usual_lines(text)
            # The lines after a W3C header are offered to its format first.
            if b"#fields" not in rest.lower():
                yield Parsed(records, size=len(text) - len(rest))
                text = rest
        for lines in batches(text):
            yield self._parse(lines, cut_short=chunk.cut_short)

    def _parse(self, texts: pl.Series, *, cut_short: bool) -> Parsed:
        sorter = _Sorter(texts)
        lines = sorter.skip(sorter.lines, texts.str.len_bytes() > limits.MAX_LINE_BYTES, "too_long")
        if cut_short:
            lines = sorter.skip(lines, lines["row"] == len(texts) - 1, "cut_short")
        lines = self._read(sorter, lines, self._directives)
        for _ in range(_READINGS - 1):
            if lines.height and (lines := wrappers.second_readings(lines)).height:
                lines = self._read(sorter, lines, w3c.Directives())
        return sorter.result()

    def _read(self, sorter: "_Sorter", lines: pl.DataFrame, directives: w3c.Directives) -> pl.DataFrame:
        """Returns the lines still unread."""
        lines = sorter.offer(sorter.skip(lines, lines["line"] == "", "blank"), self._own_formats)
        unwrapped = wrappers.unwrap(lines["line"])
        if not unwrapped.equals(lines["line"]):
            lines = lines.with_columns(line=unwrapped)
            lines = sorter.offer(sorter.skip(lines, unwrapped == "", "blank"), self._own_formats)
        is_header = lines["line"].str.starts_with("#")
        sections = list(directives.sections(lines, is_header))
        lines = sorter.skip(lines, is_header, "header")
        for format, section in sections:
            lines = _without(lines, sorter.take(section, format))
        is_object = json_lines.is_object(lines["line"])
        if not is_object.any():
            return sorter.offer(lines, _text_formats(lines))
        objects, texts = keep(lines, is_object), lines.filter(~is_object)
        return pl.concat([sorter.offer(objects, JSON_FORMATS), sorter.offer(texts, _text_formats(texts))])


class _Sorter:
    """Collects the records of one chunk, and the reasons for its other lines."""

    def __init__(self, texts: pl.Series) -> None:
        self.lines = texts.to_frame("line").with_row_index("row")
        self._parsed = Parsed(size=int(texts.str.len_bytes().sum()) + len(texts))
        self._read_rows: list[pl.Series] = []
        self._reasons = [pl.DataFrame(schema={"row": pl.get_index_type(), "reason": pl.String})]

    def skip(self, lines: pl.DataFrame, chosen: pl.Series, reason: str) -> pl.DataFrame:
        if not chosen.any():
            return lines
        self._reasons.append(lines.filter(chosen).select("row", reason=pl.lit(reason)))
        return lines.filter(~chosen)

    def offer(self, lines: pl.DataFrame, formats: Sequence[Format]) -> pl.DataFrame:
        for format in formats:
            if lines.is_empty():
                break
            lines = _without(lines, self.take(lines, format))
        return lines

    def take(self, lines: pl.DataFrame, format: Format) -> pl.Series | None:
        """Returns the rows that this format has settled."""
        found = format.find(lines)
        if found is None:
            return None
        typed = fields.typed(found)
        settled = requests = typed
        if any(typed[column].has_nulls() for column in fields.LACKS):
            complete = fields.is_request(typed)
            requests = typed.filter(complete)
            self._note_lacks(typed.filter(~complete))
            # A connection that sent no request is common, and no other format would make more of it.
            settled = typed.drop_nulls(["time", "status", "client"])
        if requests.height:
            self._read_rows.append(requests["row"])
            frames = fields.record_frames(requests)
            self._parsed.records += [Records(frame, format.name, format.ignore_case) for frame in frames]
        return settled["row"]

    def _note_lacks(self, incomplete: pl.DataFrame) -> None:
        near_misses = incomplete.filter(pl.sum_horizontal(pl.col("time", "target", "status").is_not_null()) >= 2)
        reason = pl.coalesce(pl.when(pl.col(name).is_null()).then(pl.lit(why)) for name, why in fields.LACKS.items())
        self._reasons.append(near_misses.select("row", reason=reason))
        self._parsed.lacking |= {column for column in fields.LACKS if near_misses[column].has_nulls()}

    def result(self) -> Parsed:
        unread = _without(self.lines, pl.concat(self._read_rows) if self._read_rows else None)
        reasons = pl.concat(self._reasons).unique("row", keep="first")
        guess = pl.when(pl.col("line").str.contains(ERROR_MESSAGE)).then(pl.lit("error_message"))
        self._parsed.skipped = unread.join(reasons, on="row", how="left", maintain_order="left").select(
            "line", reason=pl.coalesce("reason", guess, pl.lit("unreadable"))
        )
        return self._parsed


def _text_formats(lines: pl.DataFrame) -> Sequence[Format]:
    """No line is of both families, so trying the likelier one first changes only the time taken."""
    middle = lines["line"][lines.height // 2][:200] if lines.height else ""
    if any(re.search(format.hints[0], middle) for format in PROXY_FORMATS):
        return *PROXY_FORMATS, *NCSA_FORMATS, *HEADERLESS_FORMATS
    return *NCSA_FORMATS, *PROXY_FORMATS, *HEADERLESS_FORMATS


def _without(lines: pl.DataFrame, rows: pl.Series | None) -> pl.DataFrame:
    if rows is None or rows.is_empty():
        return lines
    if rows.equals(lines["row"]):
        return lines.clear()
    return lines.filter(np.isin(lines["row"].to_numpy(), rows.to_numpy(), invert=True, kind="table"))
