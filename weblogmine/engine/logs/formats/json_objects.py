"""Finds values by key, at any depth, in lines of JSON. That beats decoding them, and survives bad lines."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise

import numpy as np
import polars as pl

from weblogmine.engine.logs.columns import where
from weblogmine.engine.logs.formats.json_scan import Entries, Places, Scanner, Value

# So much text, and the arrays made from it, fit in a core's own cache, where scanning is twice as fast.
BLOCK_BYTES = 2**18

_ESCAPES = {'\\"': '"', "\\x22": '"', "\\\\": "\\", "\\x5C": "\\", "\\/": "/", "\\n": "\n", "\\r": "\r", "\\t": "\t"}
_HEX = "[0-9a-fA-F]"
_DECODABLE = (
    rf'^(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\x22|\\x5C|\\u(?:[0-9a-cA-CefEF]{_HEX}|[dD][0-7]){_HEX}{{2}}'
    rf"|\\u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}})*$"
)


class Objects:
    """The values that some keys have in each line. The key "a.b" is also b inside a."""

    def __init__(self, lines: pl.Series, keys: tuple[str, ...]) -> None:
        names, scanner = _scanner(keys)
        self._nothing = lines.clear(len(lines))
        joined = lines.str.join("\n").cast(pl.Binary)
        self._entries = entries = _scan(joined.item(), lines.str.len_bytes().to_numpy(), scanner)
        self._present = {names[code]: code for code in np.flatnonzero(np.bincount(entries.keys)).tolist()}
        whole = pl.lit(joined.new_from_index(0, len(entries.keys)))
        spans = pl.lit(pl.Series(entries.starts)), pl.lit(pl.Series(entries.ends - entries.starts))
        self._texts = pl.select(whole.bin.slice(*spans).cast(pl.String)).to_series()

    def has_escapes(self) -> bool:
        return _has_escape(self._texts).any()

    def first(self, keys: Iterable[str], starts: Mapping[str, str] | None = None) -> pl.Series:
        """For each line, the value of the first of these keys that it has, passing over empty ones; still escaped.

        `starts` holds, for some keys in lower case, a pattern that their value must fit.
        """
        found = self._nothing
        for key in (key for key in keys if key in self._present or "." in key):
            if not len(places := self._places(key)):
                continue
            is_empty = None if found is self._nothing else found.is_null() | (found == "") | (found == "-")
            if is_empty is not None and not is_empty.any():
                break
            values = self._values(places, (starts or {}).get(key.lower()))
            found = values if is_empty is None else values.zip_with(is_empty & values.is_not_null(), found)
        return found

    def _places(self, key: str) -> Places:
        places = self._named(key)
        *_, parent, child = ["", *key.split(".")]
        if not (parent and len(parents := self._named(parent)) and len(children := self._named(child))):
            return places
        nearest = children[np.minimum(np.searchsorted(children, parents), len(children) - 1)]
        rows, opens = self._entries.rows, self._entries.kinds[parents] == Value.OBJECT
        return np.union1d(places, nearest[opens & (nearest > parents) & (rows[nearest] == rows[parents])])

    def _named(self, name: str) -> Places:
        if name not in self._present:
            return np.empty(0, np.intp)
        return np.flatnonzero(self._entries.keys == self._present[name])

    def _values(self, places: Places, start: str | None) -> pl.Series:
        places = places[self._entries.kinds.take(places) >= Value.NULL]
        values, rows = self._texts.gather(places), self._entries.rows.take(places)
        if (is_number := self._entries.kinds.take(places) == Value.NUMBER).any():
            values = where(values, pl.Series(is_number), lambda some: some.str.strip_chars_end(",{}[] \t"))
        if start and not (fits := values.str.contains(start)).all():
            values, rows = values.filter(fits), rows[fits.to_numpy()]
        return _first_of_each_row(values, rows, len(self._nothing))


@cache
def _scanner(keys: tuple[str, ...]) -> tuple[list[str], Scanner]:
    names = sorted({name for key in keys for name in (key, *key.split("."))})
    return names, Scanner(names)


def _scan(text: bytes, lengths: Places, scanner: Scanner) -> Entries:
    line_ends = (lengths.astype(np.intp) + 1).cumsum() - 1
    firsts = np.flatnonzero(np.diff(line_ends // BLOCK_BYTES, prepend=-1))
    blocks = []
    for first, end in pairwise([*firsts, len(lengths)]):
        offset = line_ends[first] - lengths[first]
        keys, rows, kinds, starts, ends = scanner.scan(text[offset : line_ends[end - 1]], line_ends[first:end] - offset)
        blocks.append((keys, rows + first, kinds, starts + offset, ends + offset))
    return Entries(*map(np.concatenate, zip(*blocks, strict=True)))


def unescape(texts: pl.Series) -> pl.Series:
    """The text of JSON strings. An escape that is not JSON, such as nginx's \\xC3, stays."""
    plain = where(texts, _has_escape(texts), lambda some: some.str.replace_all('\\"', '"', literal=True))
    rare = _has_escape(plain).arg_true()
    return plain.scatter(rare, _unescape_all(texts.gather(rare))) if len(rare) else plain


def _has_escape(texts: pl.Series) -> pl.Series:
    return texts.str.contains("\\", literal=True)


def _unescape_all(texts: pl.Series) -> pl.Series:
    coded = texts.str.contains("\\u", literal=True)
    coded = coded & texts.set(~coded, None).str.contains(_DECODABLE)
    texts = where(texts, ~coded, lambda some: some.str.replace_many(_ESCAPES))
    return where(texts, coded, _decode)


def _decode(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_many({"\\\\": "\\\\", "\\x22": '\\"', "\\x5C": "\\\\"})
    return ('"' + texts + '"').str.json_decode(pl.String)


def _first_of_each_row(values: pl.Series, rows: Places, height: int) -> pl.Series:
    first = np.flatnonzero(np.diff(rows, prepend=-1))
    if len(first) == len(rows) == height:
        return values
    sources = np.full(height, len(values))
    sources[rows[first]] = first
    return values.extend_constant(None, 1).gather(sources)
