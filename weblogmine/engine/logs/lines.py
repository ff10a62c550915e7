"""Cuts a plain file into bounded runs of lines."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs import limits
from weblogmine.engine.logs.unpack import Source

CHUNK_CHARACTERS = 2**23
CHUNK_LINES = 2**17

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
    lines: pl.Series
    # The file stops in the last of these lines, with no line break.
    unfinished: bool = False


def open_text(source: Source, errors: str) -> io.TextIOWrapper:
    """UTF-8, or UTF-16 where a byte-order mark says so, as it does in files that PowerShell saves."""
    is_utf16 = source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_utf16:
        _refuse_binary(source.head)
    return io.TextIOWrapper(source, encoding="utf-16" if is_utf16 else "utf-8", errors=errors)  # type: ignore[type-var]


def split_lines(text: str) -> pl.Series:
    # Files joined with cat have byte-order marks in the middle. The added line stops Polars seeing a packed file.
    return pl.read_lines(b"\n" + text.replace("\ufeff", "").encode()).to_series().slice(1).rechunk()


def read_chunks(source: Source) -> Iterator[Chunk]:
    """Bytes that are not UTF-8 come out as servers write them, like \\xe9. Over-long lines come out still over-long."""
    file = open_text(source, errors="backslashreplace")
    rest = ""
    while text := file.read(CHUNK_CHARACTERS):
        whole, line_break, rest = _without_padding(rest + text).rpartition("\n")
        rest = rest[: limits.MAX_LINE_BYTES + 1]
        lines = split_lines(whole + line_break)
        for start in range(0, len(lines), CHUNK_LINES):
            yield Chunk(lines.slice(start, CHUNK_LINES))
    if rest:
        yield Chunk(split_lines(rest + "\n"), unfinished=True)


def _without_padding(text: str) -> str:
    """A crash or copytruncate leaves NULs, then a new line with no line break before it."""
    if "\0" not in text:
        return text
    return re.sub("\0+", "\n", re.sub("\0+", "\0", text).lstrip("\0").replace("\n\0", "\n").replace("\0\n", "\n"))


def _refuse_binary(head: bytes) -> None:
    for magic, cause in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(cause)
    if re.match(rb"(?:[ -~]\0){8}|(?:\0[ -~]){8}", head):
        raise InputError("It is UTF-16 without a byte-order mark. Save it as UTF-8.")
    content = re.sub(rb"\0+", b"\0", head)
    controls = len(re.findall(rb"[\0-\x08\x0e-\x1a]", content))
    if controls > 4 + len(content) / 25:
        raise InputError("It is a binary file, not a text file.")
