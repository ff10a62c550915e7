"""Cuts a plain file into bounded runs of whole lines."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs import limits
from weblogmine.engine.logs.unpack import Source

CHUNK_BYTES = 20 * 2**20
BATCH_BYTES = 2**23
BATCH_LINES = 2**17

_RECENT_BYTES = 2**16
_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_NOT_TEXT = {
    b"7z\xbc\xaf": "It is a 7-Zip archive. Pack it as zip, tar, gzip, bzip2, xz or zstd.",
    b"Rar!\x1a": "It is a RAR archive. Pack it as zip, tar, gzip, bzip2, xz or zstd.",
    b"\x04\x22\x4d\x18": "It is packed with LZ4. Pack it as zip, tar, gzip, bzip2, xz or zstd.",
    b"LPKSHHRH": "It is a binary systemd journal. Export it with journalctl.",
    b"%PDF-": "It is a PDF document, not a text file.",
    b"\x89PNG": "It is a picture, not a text file.",
    b"\xff\xd8\xff": "It is a picture, not a text file.",
}


@dataclass(frozen=True)
class Chunk:
    # A line break, and then whole lines of UTF-8.
    text: bytes
    # The file stops in the middle of the last of them.
    cut_short: bool = False


def open_utf8(source: Source) -> IO[bytes] | Source:
    """The file as it is, unless a byte-order mark says otherwise, as in the UTF-16 that PowerShell saves."""
    if encoding := next((name for mark, name in _MARKS.items() if source.head.startswith(mark)), None):
        return codecs.EncodedFile(source, "utf-8", encoding, errors="replace")
    _refuse_binary(source.head)
    return source


def split_lines(text: str) -> pl.Series:
    return lines_after_break(b"\n" + text.encode())


def lines_after_break(text: bytes) -> pl.Series:
    """A leading line break stops Polars from taking the first bytes for those of a packed file."""
    return pl.read_lines(text).to_series().slice(1)


def batches(text: bytes) -> Iterator[pl.Series]:
    """A chunk's lines, few enough at a time to bound the memory that parsing takes."""
    start = 0
    while start < len(text) - 1:
        end = text.find(b"\n", start + BATCH_BYTES) + 1 or len(text)
        lines, start = lines_after_break(text[start:end]), end - 1
        yield from (lines.slice(first, BATCH_LINES) for first in range(0, len(lines), BATCH_LINES))


def read_chunks(source: Source) -> Iterator[Chunk]:
    """An over-long line comes out shortened, but still over-long. Indented JSON comes out as an object a line."""
    indented = re.match(rb"(?:\[\r?\n)?([ \t]*\{)\r?\n", source.head.removeprefix(codecs.BOM_UTF8))
    return _whole_objects(source, indented[1].decode()) if indented else _physical_lines(source)


def _whole_objects(source: Source, opening: str) -> Iterator[Chunk]:
    """For logs saved from Google's Logs Explorer, gcloud or jq."""
    line = pl.col("line")
    place = ((line == opening) | (line == "]")).cum_sum().alias("object")
    rest = pl.Series("line", dtype=pl.String)
    for batch in (batch for chunk in _physical_lines(source) for batch in batches(chunk.text)):
        source.count_lines(len(batch))
        lines = pl.concat([rest, batch.alias("line")]).to_frame()
        texts = lines.group_by(place, maintain_order=True).agg(line.str.strip_chars())["line"].list.join("")
        # The last object may go on in the next batch.
        rest = texts.tail(1).str.head(limits.MAX_LINE_BYTES + 1)
        yield _chunk_of(texts.head(-1))
    yield _chunk_of(rest)


def _chunk_of(lines: pl.Series) -> Chunk:
    return Chunk(b"\n" + (lines + "\n").str.join().cast(pl.Binary).item())


def _physical_lines(source: Source) -> Iterator[Chunk]:
    file = open_utf8(source)
    rest, endless, recent = b"", 0, list[bytes]()
    while data := file.read(CHUNK_BYTES):
        # A CR at the very end may be half of a line break.
        end = data.rfind(b"\n") + 1
        end = max(end, data.rfind(b"\r", end, -1) + 1)
        if end:
            text = _tidy(b"".join([b"\n", rest, memoryview(data)[:end]]))
            recent = (recent + text[-_RECENT_BYTES:].split(b"\n")[1:-1])[-10:]
        rest = _single_nuls(data[end:] if end else rest + data)[: limits.MAX_LINE_BYTES + 2]
        endless = endless + len(data) if len(rest) > limits.MAX_LINE_BYTES and not end else 0
        if endless > limits.MAX_BYTES_BEFORE_FIRST_REQUEST:
            raise InputError(f"It has a line far over the limit of {limits.size_text(limits.MAX_LINE_BYTES)}.")
        if end:
            del data
            yield Chunk(text)
    if rest:
        text = _tidy(b"\n" + rest)
        yield Chunk(text, cut_short=_is_cut(text.rpartition(b"\n")[2], recent))


def _is_cut(line: bytes, earlier: list[bytes]) -> bool:
    """Cut in the right place, a combined line reads as a common one, or loses its forwarded-for field."""
    quotes = [other.count(b'"') for other in earlier if other.strip(b"\r")]
    return len(quotes) > 1 and bool(line) and not line.endswith(b"}") and min(quotes) > line.count(b'"')


def _tidy(text: bytes) -> bytes:
    if not text.isascii():
        # Other bytes come out as servers write them, like \xe9. Files joined with cat have marks in the middle.
        text = text.decode(errors="backslashreplace").replace("\ufeff", "").encode()
    if b"\r" in text and text.count(b"\r") != text.count(b"\r\n"):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in text:
        # A crash or copytruncate leaves NULs, then a new line with no line break before it.
        text = _single_nuls(text).replace(b"\n\0", b"\n").replace(b"\0\n", b"\n").replace(b"\0", b"\n")
    return text


def _single_nuls(text: bytes) -> bytes:
    """Each run of NULs as one. A regular expression would need over 100 bytes of memory for every run."""
    if b"\0" not in text:
        return text
    data = np.frombuffer(text, np.uint8)
    return data[np.append(True, np.logical_or(data[1:], data[:-1]))].tobytes()


def _refuse_binary(head: bytes) -> None:
    for magic, cause in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(cause)
    if re.match(rb"(?:[ -~]\0){8}|(?:\0[ -~]){8}", head):
        raise InputError("It is UTF-16 without a byte-order mark. Save it as UTF-8.")
    content = _single_nuls(head)
    controls = len(re.findall(rb"[\0-\x08\x0e-\x1a]", content))
    if controls > 4 + len(content) / 25:
        raise InputError("It is a binary file, not a text file.")
