"""Locates the wanted keys, and their values, in the bytes of JSON lines."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.intp]

_QUOTE, _BACKSLASH, _SPACE, _TAB, _COLON, _BRACKET = b'"\\ \t:['
# Formats written by hand line their values up.
_MAX_SPACES = 64
# Keeps a look past the last line inside the text.
_PADDING = b'\n"\n"' + b"\n" * 32
_ENDS_VALUE = np.isin(np.arange(256), list(b",}] \t"))
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Value(IntEnum):
    OTHER = 0
    OBJECT = 1
    NULL = 2
    NUMBER = 3
    # Or the first text of a list.
    TEXT = 4


_VALUE_BY_HEAD = np.zeros(256, np.int8)
_VALUE_BY_HEAD[list(b"{n0123456789")] = [Value.OBJECT, Value.NULL, *[Value.NUMBER] * 10]


class Entries(NamedTuple):
    """In the order of the text. A number's span runs on to the next quote or the line's end; a null's is empty."""

    keys: NDArray[np.int16]
    rows: Places
    kinds: NDArray[np.int8]
    starts: Places
    ends: Places


class Scanner:
    def __init__(self, names: Sequence[str]) -> None:
        """An entry's key is its place among these names."""
        lengths = np.array([len(name) for name in names])
        text = "".join(names).encode() + _PADDING
        starts = lengths.cumsum() - lengths
        hashes = _hashes(text, starts, lengths)
        self._order = hashes.argsort().astype(np.int16)
        self._hashes = hashes[self._order]
        self._likely = np.zeros(2**16, bool)
        self._likely[_outlines(np.frombuffer(text, np.uint8), starts + lengths, lengths)] = True

    def scan(self, lines: bytes, line_ends: Places) -> Entries:
        text = lines + _PADDING
        data = np.frombuffer(text, np.uint8)
        quotes = _unescaped_quotes(text)
        closing, keys = self._keys(text, quotes)
        key_ends, opening, closing = quotes.take(closing), quotes.take(closing + 1), quotes.take(closing + 2)
        rows = line_ends.searchsorted(key_ends)
        limits = line_ends.take(rows)
        colons = _past_spaces(data, key_ends + 1)
        starts = _past_spaces(data, colons + 1)
        heads = data.take(starts)
        kinds = _VALUE_BY_HEAD.take(heads)
        ends = np.where(kinds == Value.NUMBER, np.minimum(opening, limits).clip(starts), starts)
        is_text = (starts + (heads == _BRACKET) == opening) & (closing < limits)
        kinds[is_text & _ENDS_VALUE.take(data.take(closing + 1))] = Value.TEXT
        kinds[data.take(colons) != _COLON] = Value.OTHER
        return Entries(keys, rows, kinds, np.where(is_text, opening + 1, starts), np.where(is_text, closing, ends))

    def _keys(self, text: bytes, quotes: Places) -> tuple[Places, NDArray[np.int16]]:
        """The number of the quote that closes each wanted key, and which key it is."""
        data = np.frombuffer(text, np.uint8)
        after = data[1:].take(quotes[1:])
        opening = np.flatnonzero((after == _COLON) | (after == _SPACE))
        starts, ends = quotes.take(opening) + 1, quotes[1:].take(opening)
        likely = np.flatnonzero(self._likely.take(_outlines(data, ends, ends - starts)))
        hashes = _hashes(text, starts.take(likely), (ends - starts).take(likely))
        places = self._hashes[:-1].searchsorted(hashes)
        wanted = self._hashes.take(places) == hashes
        return opening.take(likely[wanted]) + 1, self._order.take(places[wanted])


def _unescaped_quotes(text: bytes) -> Places:
    data = np.frombuffer(text, np.uint8)
    is_quote = data == _QUOTE
    if b"\\" in text:
        is_backslash = data == _BACKSLASH
        if (is_backslash[1:] & is_backslash[:-1]).any():
            is_backslash = np.frombuffer(text.replace(b"\\\\", b"  "), np.uint8) == _BACKSLASH
        is_quote[1:] &= ~is_backslash[:-1]
    return np.flatnonzero(is_quote)


def _past_spaces(data: NDArray[np.uint8], places: Places) -> Places:
    for _ in range(_MAX_SPACES):
        found = data.take(places)
        if not (spaces := (found == _SPACE) | (found == _TAB)).any():
            break
        places = places + spaces
    return places


def _outlines(data: NDArray[np.uint8], ends: Places, lengths: Places) -> Places:
    """A key's length and last letter, which rule out most keys for far less than a hash."""
    return np.minimum(lengths, 255) << 8 | data.take(ends - 1)


def _hashes(text: bytes, starts: Places, lengths: Places) -> NDArray[np.uint64]:
    """Of each key's length and its first, middle and last eight bytes."""
    words = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    mask, last = _FIRST_BYTES.take(lengths, mode="clip"), np.maximum(lengths - 8, 0)
    hashes = lengths.astype(np.uint64)
    for places in (starts, starts + (last >> 1), starts + last):
        hashes = (hashes * _MIXER ^ words[places] & mask) * _MIXER
    return hashes
