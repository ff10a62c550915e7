"""W3C extended logs (IIS, CloudFront and others), whose lines mean what the last #Fields line says."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs import limits
from weblogmine.engine.logs.columns import keep, on_distinct, where

# Field -> its names in lower case, best first.
NAMES = {
    "date": "date date-local",
    "time": "time time-local datetime timestamp timestamp(ms)",
    "client": "c-ip c-dns",
    "forwarded": "x-forwarded-for cs(x-forwarded-for) x_forwarded_for originalip cf-connecting-ip s-xff x-real-ip",
    "method": "cs-method",
    "target": "cs-uri-stem cs-uri-path cs-uri cs-url",
    "query": "cs-uri-query",
    "status": "sc-status",
    "host": "x-host-header cs-host cs(host)",
    "referrer": "cs(referer) cs(referrer) cs-referer",
    "agent": "cs(user-agent) cs-user-agent",
    "cookie": "cs(cookie) cs-cookie",
    "purpose": "sec-purpose cs(sec-purpose) cs(purpose)",
    "content_type": "sc-content-type sc(content-type) rs(content-type)",
}
_DIRECTIVES = {
    "fields": r"^# ?Fields:\s*(.*)",
    "software": r"^#Software:\s*(.*)",
    "day": r"^#(?:Start-)?Date:\s*([^ ]+)",
    "offset": r"^#GMT-Offset:\s*([+-][0-9]{4})",
}
_PERCENT_ESCAPES = {f"%{prefix}{code:02X}": chr(code) for code in b" \"#'<>[\\]^`{|}~" for prefix in ("", "25")}


@dataclass(frozen=True)
class W3c:
    fields: tuple[str, ...]
    software: str = ""
    hint: str = ""

    @property
    def name(self) -> str:
        if "x-edge-location" in self.fields:
            return "cloudfront"
        by_microsoft = "Microsoft" in self.software or "IIS" in self.software
        return "iis" if by_microsoft or {"sc-win32-status", "sc-substatus", "s-sitename"} & {*self.fields} else "w3c"

    @property
    def ignore_case(self) -> bool:
        return self.name == "iis"

    def find(self, lines: pl.DataFrame) -> pl.DataFrame | None:
        lines = keep(lines, lines["line"].str.contains(self.hint)) if self.hint else lines
        if lines.is_empty():
            return None
        # One more than the fields, to take in anything after them.
        tokens = _tokens(lines["line"], len(self.fields) + 1)
        found = lines.with_columns(**{field: tokens[:, place] for field, place in self._places()})
        found = keep(found, tokens[:, -2].is_not_null())
        return self.derive(found) if found.height else None

    def derive(self, found: pl.DataFrame) -> pl.DataFrame:
        return found.with_columns(full_time(found), *self._unescaped(found))

    def _places(self) -> Iterator[tuple[str, int]]:
        for field, names in NAMES.items():
            if name := next((name for name in names.split() if name in self.fields), None):
                yield field, self.fields.index(name)

    def _unescaped(self, found: pl.DataFrame) -> Iterator[pl.Series]:
        by_maker: dict[str, dict[str, Callable[[pl.Series], pl.Series]]] = {
            # IIS writes a space as a plus, and by default serves no path that holds a real plus.
            "iis": {"agent": _plus_to_space, "cookie": _plus_to_space, "target": _plus_to_escape},
            # CloudFront escapes what was escaped already.
            "cloudfront": dict.fromkeys(["agent", "cookie"], _percent_decoded)
            | dict.fromkeys(["target", "query", "referrer"], _escaped_once)
            | {"forwarded": _hex_to_space},
            "w3c": {"agent": _plus_to_space, "cookie": _plus_to_space, "target": _with_scheme},
        }
        convert = by_maker[self.name]
        return (on_distinct(found[field], convert[field]).alias(field) for field in convert if field in found)


class Directives:
    """What the header lines of one file have said so far."""

    def __init__(self) -> None:
        self._latest: dict[str, str | None] = dict.fromkeys(_DIRECTIVES)
        self._seen: set[W3c] = set()

    @property
    def in_force(self) -> bool:
        return bool(self._latest["fields"])

    def sections(self, lines: pl.DataFrame, is_header: pl.Series) -> Iterator[tuple[W3c, pl.DataFrame]]:
        """The other lines, with the format that was in force for each."""
        if is_header.any():
            header = lines["line"].set(~is_header, None)
            said = {name: header.str.extract(pattern).forward_fill() for name, pattern in _DIRECTIVES.items()}
            said = {name: texts.fill_null(self._latest[name] or "") for name, texts in said.items()}
            self._latest = {name: texts[-1] for name, texts in said.items()}
            lines = lines.with_columns(**said).filter(~is_header)
            for (fields, software), section in lines.group_by("fields", "software", maintain_order=True):
                if fields:
                    yield self._format(str(fields), str(software)), section
        elif fields := self._latest["fields"]:
            said_before = {name: pl.lit(self._latest[name]) for name in ("day", "offset")}
            yield self._format(fields, self._latest["software"] or ""), lines.with_columns(**said_before)

    def _format(self, fields: str, software: str) -> W3c:
        format = W3c(tuple(fields.lower().split()), software)
        self._seen.add(format)
        if len(self._seen) > limits.MAX_FIELD_LISTS:
            raise InputError(f"It has over the limit of {limits.MAX_FIELD_LISTS} different #Fields lines.")
        return format


def _tokens(lines: pl.Series, count: int) -> pl.DataFrame:
    """Tabs part the fields if there are any, else spaces. Some servers pad or quote them."""
    tabbed = lines.str.contains("\t", literal=True)
    untidy = lines.str.contains('"|  ') & (~tabbed | lines.str.contains('(?:^|\t)"'))
    if not (tabbed.any() or untidy.any()):
        return lines.str.splitn(" ", count).struct.unnest()
    lines = where(lines, ~tabbed & ~untidy, lambda some: some.str.replace_all(" ", "\t", literal=True))
    return where(lines, untidy, _tabbed).str.splitn("\t", count).struct.unnest()


def _tabbed(lines: pl.Series) -> pl.Series:
    tokens = lines.str.extract_all(r'"(?:[^"]|"")*"|[^ \t]+')
    return tokens.list.eval(pl.element().str.strip_prefix('"').str.strip_suffix('"')).list.join("\t")


def full_time(found: pl.DataFrame) -> pl.Expr:
    if "time" not in found:
        return pl.lit(None, pl.String).alias("time")
    time = pl.col("time")
    if day := next((name for name in ("date", "day") if name in found), None):
        time = pl.when(time.str.contains("^[0-9]{1,2}:")).then(pl.col(day) + "T" + time).otherwise(time)
    return (time + pl.col("offset") if "offset" in found else time).alias("time")


def _plus_to_space(texts: pl.Series) -> pl.Series:
    unspaced = ~texts.str.contains(" ", literal=True)
    return where(texts, unspaced, lambda some: some.str.replace_all("+", " ", literal=True))


def _hex_to_space(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all("\\x20", " ", literal=True)


def _plus_to_escape(paths: pl.Series) -> pl.Series:
    return paths.str.replace_all("+", "%20", literal=True)


def _percent_decoded(texts: pl.Series) -> pl.Series:
    return texts.str.replace_many(_PERCENT_ESCAPES)


def _escaped_once(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all("%25([0-9A-Fa-f]{2})", "%${1}")


def _with_scheme(targets: pl.Series) -> pl.Series:
    return targets.str.replace(r"^([\w-]+(?:\.[\w-]+)+(?:/|$))", "http://${1}")


# For a piece of a log that has lost its header: each maker's default fields.
IIS_DEFAULT = W3c(
    (
        *("date", "time", "s-ip", "cs-method", "cs-uri-stem", "cs-uri-query", "s-port", "cs-username", "c-ip"),
        *("cs(user-agent)", "cs(referer)", "sc-status", "sc-substatus", "sc-win32-status", "time-taken"),
    ),
    hint=r"^[0-9-]{10} [0-9:]{8} (?:[^ ]+ ){4}[0-9]+ (?:[^ ]+ ){3}(?:-|[^ ]+/[^ ]*) [0-9]{3}(?: [0-9]+){3}",
)
CLOUDFRONT_DEFAULT = W3c(
    (
        *("date", "time", "x-edge-location", "sc-bytes", "c-ip", "cs-method", "cs(host)", "cs-uri-stem", "sc-status"),
        *("cs(referer)", "cs(user-agent)", "cs-uri-query", "cs(cookie)", "x-edge-result-type", "x-edge-request-id"),
        *("x-host-header", "cs-protocol", "cs-bytes", "time-taken", "x-forwarded-for"),
    ),
    hint=r"^[0-9-]{10}\t[0-9:]{8}\t[A-Z]{3}[0-9]",
)
