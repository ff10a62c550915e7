"""Cuts lines at their quotes straight from the bytes, giving each text that repeats one number."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from weblogmine.engine.compiled import kernel
from weblogmine.engine.logs import limits
from weblogmine.engine.logs.columns import Table
from weblogmine.engine.logs.lines import lines_after_break

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Codes = NDArray[np.uint32]

QUOTES = 6
_PIECES = QUOTES + 2
# No request is logged in fewer bytes, which bounds the arrays.
_SHORTEST_LINE = 48
_SLOT_BITS = 16
_BREAK, _QUOTE, _OPENING, _CLOSING, _SPACE, _BACKSLASH = b'\n"[] \\'
_MIXER = np.uint64(0x9E3779B97F4A7C15)

_memchr: Any = types.ExternalFunction("memchr", types.intp(types.intp, types.intc, types.intp))
_memcmp: Any = types.ExternalFunction("memcmp", types.intc(types.intp, types.intp, types.intp))
_memcpy: Any = types.ExternalFunction("memcpy", types.intp(types.intp, types.intp, types.intp))


def _load_word(context: Any, address: Any) -> Any:
    def load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[0], context.get_value_type(types.uint64).as_pointer()), align=1)

    return types.uint64(types.intp), load


_word_at: Any = intrinsic(_load_word)


@dataclass(frozen=True)
class Piece:
    """One place in every line: the texts found there, and which of them each line has."""

    texts: pl.Series
    codes: pl.Series

    def read(self, convert: Callable[[pl.Series], Table]) -> Table:
        """What `convert` gives for each line's text."""
        return convert(self.texts)[self.codes]


@dataclass(frozen=True)
class CutLines:
    """The lines that begin `who[time] "` and have no backslash."""

    # Who, the time, and what follows each quote. The last takes in any further quotes; an absent one is empty.
    pieces: list[Piece]
    quotes: pl.Series
    _data: Bytes
    _spans: Ints

    def without(self, rows: NDArray[np.integer]) -> bytes:
        """The text, but for these of the cut lines."""
        bounds = np.concatenate([[1], self._spans[np.sort(rows)].ravel(), [len(self._data)]]).reshape(-1, 2)
        return _joined(self._data, (bounds[bounds[:, 0] < bounds[:, 1]] - [0, 1]).astype(np.int32))


def cut_lines(text: bytes) -> CutLines:
    """The text must begin and end with a line break."""
    # Rows a power of two apart would compete for the same few lines of the processor's cache.
    data, most = np.frombuffer(text, np.uint8), len(text) // _SHORTEST_LINE // 1024 * 1024 + 1040
    spans, quotes = np.empty((most, 2), np.int32), np.empty(most, np.int32)
    codes, entries = np.empty((_PIECES, most), np.uint32), np.empty((_PIECES, most, 2), np.int32)
    sizes, slots = np.zeros(_PIECES, np.int32), np.zeros((_PIECES, 2**_SLOT_BITS), np.uint32)
    count = _cut(data, limits.MAX_LINE_BYTES, spans, quotes, codes, entries, sizes, slots)
    texts = lines_after_break(
        _joined(data, np.concatenate([some[:size] for some, size in zip(entries, sizes, strict=True)]))
    )
    pieces = [
        Piece(texts.slice(end - size, size), pl.Series(row[:count].copy()))
        for end, size, row in zip(sizes.cumsum().tolist(), sizes.tolist(), codes, strict=True)
    ]
    return CutLines(pieces, pl.Series(quotes[:count]), data, spans[:count])


def _joined(data: Bytes, spans: Ints) -> bytes:
    """A line break, and then each span with another."""
    text = np.full(int(np.diff(spans).sum()) + len(spans) + 1, _BREAK, np.uint8)
    _copy(data, spans, text)
    return text.tobytes()


@kernel
def _copy(data: Bytes, spans: Ints, text: Bytes) -> None:
    source, target = np.intp(data.ctypes.data), np.intp(text.ctypes.data) + 1
    for row in range(len(spans)):
        size = spans[row, 1] - spans[row, 0]
        _memcpy(target, source + spans[row, 0], size)
        target += size + 1


@kernel
def _cut(
    data: Bytes, longest: int, spans: Ints, quotes: Ints, codes: Codes, entries: Ints, sizes: Ints, slots: Codes
) -> np.uint32:
    """Fills each line's span and its pieces' codes, which are places among `entries`. Returns how many lines.

    A slot remembers only the last entry to land in it, so a text may be entered twice, but no input is slow.
    """
    base = np.intp(data.ctypes.data)
    stop, count, following = base + len(data), np.uint32(0), base
    while following < stop:
        start, line_end = following, _memchr(following, _BREAK, stop - following)
        following = line_end + 1 if line_end else stop
        if not _SHORTEST_LINE <= line_end - start <= longest or _memchr(start, _BACKSLASH, line_end - start):
            continue
        quote = _memchr(start, _QUOTE, line_end - start)
        if quote < start + 3 or data[quote - base - 1] != _SPACE or data[quote - base - 2] != _CLOSING:
            continue
        bracket = quote - 3
        while bracket >= start and data[np.uint64(bracket - base)] != _OPENING:
            bracket -= 1
        if bracket < start:
            continue
        spans[count, 0], spans[count, 1] = start - base, following - base
        end, after = bracket, bracket + 1
        for piece in range(_PIECES):
            start = min(start, end)
            slot = _slot(base, start, end)
            entry = slots[piece, slot]
            known, size = base + entries[piece, entry, 0], entries[piece, entry, 1] - entries[piece, entry, 0]
            if not count or size != end - start or (size and _memcmp(known, start, size)):
                entry = slots[piece, slot] = np.uint32(sizes[piece])
                entries[piece, entry, 0], entries[piece, entry, 1] = start - base, end - base
                sizes[piece] += 1
            codes[piece, count] = entry
            if after <= line_end:
                quotes[count] = min(piece, QUOTES)
            start = after
            if piece == 0:
                end, after = quote - 2, quote + 1
            else:
                end = (
                    _memchr(start, _QUOTE, line_end - start) if piece < QUOTES and start < line_end else 0
                ) or line_end
                after = end + 1
        count += np.uint32(1)
    return count


@kernel
def _slot(base: int, start: int, end: int) -> np.uint64:
    if start == end:
        return np.uint64(0)
    mixed = np.uint64(end - start)
    for place in range(start, end - 8, 8):
        mixed = (mixed << np.uint64(7) | mixed >> np.uint64(57)) + _word_at(place)
    mixed ^= (_word_at(max(end - 8, base)) >> np.uint64(8 * max(8 - end + start, 0))) * _MIXER
    return np.uint64((mixed ^ mixed >> np.uint64(32)) * _MIXER >> np.uint64(64 - _SLOT_BITS))
