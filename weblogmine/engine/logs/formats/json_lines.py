"""One JSON object a line. Values are found by key at any depth, which beats decoding and survives bad lines."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.columns import keep, where
from weblogmine.engine.logs.formats.template import escape_quotes

# An object that starts where no value can. A negated class would be searched ten times slower.
RUN_ON = r'([!-+\--9;-Z\]-~])(\{"[A-Za-z@_])'

# How a value must start, for the keys that have other uses too.
_STARTS = {
    ("request", "request"): "^(?:[A-Z]+ |-?$)",
    ("target", "request"): r"^\\?/",
    ("target", "path"): r"^\\?/",
    ("status", "code"): "^[0-9]{3}$",
    ("status", "response"): "^[0-9]{3}$",
    ("status", "status"): "^[0-9]",
    # Not a duration.
    ("time", "time"): r"^(?:[^0-9]|[0-9]{1,4}[^0-9.]|[0-9]{4}\.[0-9]{2}\.|[0-9]{8})",
}
_ESCAPES = {'\\"': '"', "\\x22": '"', "\\\\": "\\", "\\x5C": "\\", "\\/": "/", "\\n": "\n", "\\r": "\r", "\\t": "\t"}
_HEX = "[0-9a-fA-F]"
_DECODABLE = (
    rf'^(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\x22|\\x5C|\\u(?:[0-9a-cA-CefEF]{_HEX}|[dD][0-7]){_HEX}{{2}}'
    rf"|\\u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}})*$"
)


@dataclass(frozen=True)
class JsonLines:
    name: str
    # Text in every line of this format and in no other's.
    mark: str
    # Field -> its keys, best first, with spaces between. "a.b" is also b inside a.
    keys: dict[str, str]
    # Fields that are logged, though the key is left out when they are empty.
    implied: tuple[str, ...] = ()
    derive: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    ignore_case: bool = False

    def find(self, lines: pl.DataFrame) -> pl.DataFrame | None:
        lines = keep(lines, lines["line"].str.contains(self.mark, literal=True))
        if lines.is_empty():
            return None
        objects = Objects(lines["line"], " ".join(self.keys.values()).split())
        found = {field: objects.first(keys.split(), field) for field, keys in self.keys.items()}
        found |= {field: found[field].fill_null("") for field in self.implied}
        # What Caddy and Traefik write for a header that they keep secret.
        found |= {
            field: found[field].set(found[field] == "REDACTED", None) for field in found.keys() & {"agent", "cookie"}
        }
        found = {field: texts for field, texts in found.items() if texts.null_count() < len(texts)}
        frame = pl.DataFrame({"row": lines["row"], **found})
        return self.derive(frame) if self.derive else frame


class Objects:
    """Lines cut at their quotes. A key's piece is followed by a colon, and then its value."""

    def __init__(self, lines: pl.Series, keys: Iterable[str]) -> None:
        names = sorted({name for key in keys for name in (key, *key.split("."))})
        self._codes = {name: code for code, name in enumerate(names)}
        self._nothing = lines.clear(len(lines))
        self._has_escapes = lines.str.contains("\\", literal=True).any()
        pieces = (escape_quotes(lines) if self._has_escapes else lines).str.split('"')
        self._ends = pieces.list.len().cum_sum().to_numpy()
        self._pieces = pieces.explode().rechunk()
        # Keys are at the odd places of a line.
        sizes = np.diff(self._ends, prepend=0)
        pairs = (sizes - 1) // 2
        places = 2 * np.arange(pairs.sum()) + np.repeat(self._ends - sizes + 1 - 2 * (pairs.cumsum() - pairs), pairs)
        codes = self._pieces.gather(places).cast(pl.Enum(names), strict=False).to_physical()
        known = codes.is_not_null().to_numpy()
        self._places, self._keys = places[known], codes.drop_nulls().to_numpy()
        self._rows = np.repeat(np.arange(len(lines)), pairs)[known]
        self._present = {names[code] for code in np.flatnonzero(np.bincount(self._keys))}

    def first(self, keys: Iterable[str], field: str = "") -> pl.Series:
        """For each line, the value of the first of these keys that it has, passing over empty ones."""
        found = self._nothing
        for key in keys:
            if key.rpartition(".")[2] not in self._present and key not in self._present:
                continue
            unfilled = found.is_null() | found.is_in(["", "-"])
            if unfilled.any() and len(entries := self._entries(key)):
                values = self._values(entries, _STARTS.get((field, key.lower())))
                found = values if found is self._nothing else values.zip_with(unfilled & values.is_not_null(), found)
        return unescape(found) if self._has_escapes and found is not self._nothing else found

    def _entries(self, key: str) -> NDArray[np.intp]:
        entries = np.flatnonzero(self._keys == self._codes[key]) if key in self._present else np.empty(0, np.intp)
        *_, parent, child = ["", *key.split(".")]
        if not {parent, child} <= self._present:
            return entries
        parents, children = self._entries(parent), self._entries(child)
        nearest = children[np.minimum(np.searchsorted(children, parents), len(children) - 1)]
        opens = self._pieces.gather(self._places[parents] + 1).str.contains("{", literal=True).to_numpy()
        return np.union1d(entries, nearest[opens & (nearest > parents) & (self._rows[nearest] == self._rows[parents])])

    def _values(self, entries: NDArray[np.intp], start: str | None) -> pl.Series:
        places, rows = self._places[entries], self._rows[entries]
        between = self._pieces.gather(places + 1)
        values = self._pieces.gather(np.minimum(places + 2, len(self._pieces) - 1))
        is_text = between == ":"
        is_text = is_text if is_text.all() else between.is_in([":", ": ", ":[", ": [", " : "])
        if not is_text.all():
            values = values.zip_with(is_text, between.str.extract("^ ?: *([0-9][0-9.eE+]*|null)").replace("null", ""))
        usable = values.str.contains(start).fill_null(False) if start else values.is_not_null()
        if not usable.all():
            values, rows = values.filter(usable), rows[usable.to_numpy()]
        return _first_of_each_row(values, rows, len(self._ends))


def is_object(lines: pl.Series) -> pl.Series:
    opens = lines.str.starts_with("{")
    if not opens.any():
        return opens
    closes = lines.str.ends_with("}")
    if (opens & ~closes).any():
        closes = lines.str.strip_chars_end(", \t").str.ends_with("}")
    return opens & closes & ~lines.str.contains(RUN_ON)


def unescape(texts: pl.Series) -> pl.Series:
    """The text of JSON strings. An escape that is not JSON, such as nginx's \\xC3, stays."""
    return where(texts, texts.str.contains("\\", literal=True), _unescape)


def _unescape(texts: pl.Series) -> pl.Series:
    coded = texts.str.contains("\\u", literal=True)
    coded = coded & texts.set(~coded, None).str.contains(_DECODABLE)
    texts = where(texts, ~coded, lambda some: some.str.replace_many(_ESCAPES))
    return where(texts, coded, _decode)


def _decode(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_many({"\\\\": "\\\\", "\\x22": '\\"', "\\x5C": "\\\\"})
    return ('"' + texts + '"').str.json_decode(pl.String)


def _first_of_each_row(values: pl.Series, rows: NDArray[np.intp], height: int) -> pl.Series:
    first = np.flatnonzero(np.diff(rows, prepend=-1))
    if len(first) == len(rows) == height:
        return values
    sources = np.full(height, len(values))
    sources[rows[first]] = first
    return values.extend_constant(None, 1).gather(sources)
