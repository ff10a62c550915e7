"""One JSON object a line. Values are found by key at any depth, which is faster than decoding and survives bad lines."""

import re
from dataclasses import dataclass
from functools import cache, partial

import polars as pl

from weblogmine.engine.logs.clients import ADDRESS
from weblogmine.engine.logs.columns import first_answer, keep, where

_TEXT = r'"((?:[^"\\]|\\.)*)"'
# What a value must look like, for the fields whose usual keys also have other uses.
_SHAPES = {
    "time": r'"?(\[?[0-9A-Z][^"},]*(?:, ?[0-9][^"},]*)?)',
    "status": r'"?([0-9]{1,3})["}, ]',
    "request": r'"([A-Z]+ (?:[^"\\]|\\.)*|-?)"',
    "target": r'"((?:/|http|\\/|\*)(?:[^"\\]|\\.)*)"',
}
_ESCAPES = {'\\"': '"', "\\\\": "\\", "\\/": "/", "\\n": "\n", "\\r": "\r", "\\t": "\t"}
_HEX = "[0-9a-fA-F]"
_DECODABLE = (
    rf'^(?:[^\\\x00-\x1f]|\\["\\/bfnrt]|\\u(?:[0-9a-cA-CefEF]{_HEX}|[dD][0-7]){_HEX}{{2}}'
    rf"|\\u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}})*$"
)


@dataclass(frozen=True)
class JsonLines:
    name: str
    # Text in every line of this format and in no other's.
    mark: str
    # Field -> its keys, with spaces between; those after a ">" are used only by lines with none before it.
    # "a.b" is also b inside a.
    keys: dict[str, str]
    # Fields that are logged, though the key is left out when they are empty.
    implied: tuple[str, ...] = ()
    ignore_case: bool = False

    def find(self, lines: pl.DataFrame) -> pl.DataFrame | None:
        lines = keep(lines, lines["line"].str.contains(self.mark, literal=True))
        if lines.is_empty():
            return None
        found = {field: values(lines["line"], keys, _SHAPES.get(field, _TEXT)) for field, keys in self.keys.items()}
        found |= {field: found[field].fill_null("") for field in self.implied}
        found = {field: texts for field, texts in found.items() if texts.null_count() < len(texts)}
        return _host_as_client(pl.DataFrame({"row": lines["row"], **found}))


def is_object(lines: pl.Series) -> pl.Series:
    return lines.str.starts_with("{") & lines.str.strip_chars_end(", ").str.ends_with("}")


def values(lines: pl.Series, keys: str, shape: str = _TEXT) -> pl.Series:
    attempts = [partial(_extract, pattern=_pattern(rank, shape)) for rank in keys.split(">")]
    return unescape(first_answer(lines, attempts))


def unescape(texts: pl.Series) -> pl.Series:
    """The text of JSON strings. An escape that is not JSON, such as nginx's \\x22, stays."""
    return where(texts, texts.str.contains("\\", literal=True), _unescape)


def _unescape(texts: pl.Series) -> pl.Series:
    coded = texts.str.contains("\\u", literal=True)
    coded = coded & texts.set(~coded, None).str.contains(_DECODABLE)
    texts = where(texts, ~coded, lambda some: some.str.replace_many(_ESCAPES))
    return where(texts, coded, lambda some: ('"' + some + '"').str.json_decode(pl.String))


def _extract(lines: pl.Series, pattern: str) -> pl.Series:
    return lines.str.extract(pattern)


@cache
def _pattern(keys: str, shape: str) -> str:
    spellings = [re.sub(r"\.", lambda _: r'(?:\.|" *: *\{(?:[^{}]*[ ,])?")', key) for key in keys.split()]
    return rf'"(?:{"|".join(spellings)})" *: *(?:\[ *)?{shape}'


def _host_as_client(found: pl.DataFrame) -> pl.DataFrame:
    """Fluentd's Apache parser and some nginx recipes call the client "host"."""
    if "host" not in found or ("client" in found and not found["client"].has_nulls()):
        return found
    client = pl.col("client") if "client" in found else pl.lit(None, pl.String)
    is_client = client.is_null() & pl.col("host").str.contains(f"^{ADDRESS}$")
    return found.with_columns(
        client=pl.when(is_client).then("host").otherwise(client), host=pl.when(~is_client).then("host")
    )
