"""The quick way through large common and combined logs: the usual steps, on each different piece of a line once."""

import re
from typing import TYPE_CHECKING

import polars as pl

from weblogmine.engine.logs import wrappers
from weblogmine.engine.logs.clients import resolve_clients
from weblogmine.engine.logs.columns import keep, on_distinct
from weblogmine.engine.logs.formats import fields, ncsa
from weblogmine.engine.logs.formats.template import Template
from weblogmine.engine.logs.records import Records
from weblogmine.engine.logs.times import parse_times

if TYPE_CHECKING:
    from weblogmine.engine.logs.cutter import CutLines

MIN_BYTES = 2**20
# Loading the compiled cutter takes about as long as reading this much without it.
BYTES_BEFORE_LOADING = 15 * 2**20

# The Z rules out Envoy, whose lines look alike but hold their fields elsewhere.
_USUAL_START = re.compile(rb'\n[^"\n]*[^Z]\] "[A-Z]+ ')
_bytes_offered = 0


def is_worthwhile(text: bytes) -> bool:
    global _bytes_offered
    middle = len(text) // 2
    if len(text) < MIN_BYTES or not text.endswith(b"\n") or not _USUAL_START.search(text, middle, middle + 8192):
        return False
    _bytes_offered += len(text)
    return _bytes_offered > BYTES_BEFORE_LOADING


def read_usual_lines(text: bytes) -> tuple[list[Records], bytes]:
    """The records that the parser would give for some of the lines, and the text of the others."""
    from weblogmine.engine.logs.cutter import cut_lines

    cut = cut_lines(text)
    records, rows = [], [pl.Series(dtype=pl.get_index_type())]
    for format in ncsa.COMBINED, ncsa.COMMON:
        if (fits := cut.quotes == format.pattern.count('"')).any():
            found = _read(cut, format, fits)
            if (requests := keep(found, fields.is_request(found))).height:
                rows.append(requests["row"])
                records += [Records(frame, format.name) for frame in fields.record_frames(requests)]
    return records, cut.without(pl.concat(rows).to_numpy())


def _read(cut: "CutLines", format: Template, fits: pl.Series) -> pl.DataFrame:
    who, time, request, answer, referrer, gap, agent, extra = cut.pieces
    groups = format.groups(2, answer.texts)
    columns = [
        *who.read(_who),
        time.read(parse_times).alias("time"),
        *request.read(_request),
        fields.read_statuses(groups["status"])[answer.codes].alias("status"),
    ]
    if format is ncsa.COMBINED:
        fits &= gap.read(lambda texts: texts == " ")
        columns += [referrer.read(pl.Series.clone).alias("referrer"), agent.read(pl.Series.clone).alias("agent")]
        extras = extra.read(ncsa.read_extras)
    else:
        extras = on_distinct(groups["extra"].fill_null(""), ncsa.read_extras)[answer.codes]
    found = pl.DataFrame(columns).with_row_index("row")
    fits &= found["client"].is_not_null()
    found = ncsa.with_extras(keep(found, fits), keep(extras, fits))
    if "forwarded" in found or "relayed" in found:
        return found.with_columns(client=resolve_clients(found["client"], found.get_column("forwarded", default=None)))
    return found.with_columns(client="peer")


def _who(texts: pl.Series) -> pl.DataFrame:
    bare = wrappers.without_prefixes(texts)
    # The line may be a header or JSON, or its time may begin at an earlier bracket.
    who = ncsa.read_who(bare.set(bare.str.contains(r"^[#{]|\["), None))
    return who.with_columns(peer=resolve_clients(who["client"]))


def _request(texts: pl.Series) -> pl.DataFrame:
    methods, targets = fields.split_request(texts)
    return pl.DataFrame({"method": methods, "target": fields.read_targets(methods, targets)})
