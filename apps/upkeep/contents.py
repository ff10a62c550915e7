"""Recognises a log by what it holds, through the renaming, growing and compressing that rotation does."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

from apps.logs.originals import BLOCK_BYTES
from weblogmine.engine.logs.unpack import unpack


@dataclass(frozen=True)
class Contents:
    head: str
    digest: str
    size: int
    # The digests of its first so many bytes.
    beginnings: frozenset[str]


def identify(stream: BinaryIO, sizes_for_head: Callable[[str], Iterable[int]]) -> Contents:
    """`sizes_for_head` gives the sizes of known logs with the same first line, which this one may continue."""
    blocks = _unpacked_blocks(stream)
    first = next(blocks, b"")
    head = _first_line_digest(first)
    sizes = set(sizes_for_head(head))
    whole, size, beginnings = hashlib.sha256(), 0, set()
    for block in chain([first], blocks):
        for cut in sizes:
            if size < cut <= size + len(block):
                beginning = whole.copy()
                beginning.update(block[: cut - size])
                beginnings.add(beginning.hexdigest())
        whole.update(block)
        size += len(block)
    return Contents(head, whole.hexdigest(), size, frozenset(beginnings))


def head_of(stream: BinaryIO) -> str:
    return _first_line_digest(next(_unpacked_blocks(stream), b""))


def _first_line_digest(block: bytes) -> str:
    return hashlib.sha256(block.partition(b"\n")[0]).hexdigest()


def _unpacked_blocks(stream: BinaryIO) -> Iterator[bytes]:
    for member in unpack(stream):
        while block := member.stream.read(BLOCK_BYTES):
            yield block
