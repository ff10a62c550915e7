"""Opens compressed files and archives by their first bytes, as streams, within the limits."""

import bz2
import errno
import io
import lzma
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, BinaryIO

from isal import igzip, isal_zlib

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": igzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    # pzstd starts with a skippable frame.
    b"\x50\x2a\x4d\x18": zstd.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_DAMAGE: tuple[Any, ...] = (
    *(zlib.error, isal_zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError),
    *(OSError, NotImplementedError, ValueError),
)
_HEAD_BYTES = 4096

# A name, with its content or the reason why that cannot be had.
_Entry = tuple[str, IO[bytes] | str]


class UnpackError(InputError):
    """The upload as a whole is damaged or past a limit, so no member of it is kept."""


class _DamageError(UnpackError):
    pass


@dataclass(frozen=True)
class Member:
    """A plain file in an upload. The name is empty unless it came out of an archive."""

    name: str
    stream: "Source"
    # Why it cannot be opened, if so.
    fault: str = ""


def is_compressed(head: bytes) -> bool:
    """Whether a file that starts with these bytes (six are enough) is packed already."""
    return head.startswith((*_DECOMPRESSORS, *_ZIP))


def unpack(stream: BinaryIO) -> Iterator[Member]:
    """The plain files in an upload. Read each one before asking for the next."""
    budget = _Budget(stream)
    yield from _members("", Source(stream, budget), budget, depth=0)


class _Budget:
    def __init__(self, upload: BinaryIO) -> None:
        packed_bytes = upload.seek(0, io.SEEK_END)
        upload.seek(0)
        if packed_bytes > limits.MAX_FILE_BYTES:
            raise UnpackError(f"The file is over the limit of {limits.size_text(limits.MAX_FILE_BYTES)}. Split it.")
        self.packed_bytes = packed_bytes
        self._upload = upload
        self.members = self._lines = self._reached = 0
        self.unpacked_bytes = [0] * (limits.MAX_NESTING + 2)

    def count_member(self) -> None:
        self.members += 1
        if self.members > limits.MAX_ARCHIVE_MEMBERS:
            raise UnpackError(f"The archive is over the limit of {limits.MAX_ARCHIVE_MEMBERS:,} members. Split it.")

    def count_lines(self, count: int) -> None:
        self._lines += count
        self._reached = max(self._reached, self._upload.tell())
        most = limits.MAX_LINES_PER_PACKED_BYTE
        if self._lines > limits.LINE_ALLOWANCE + most * self._reached:
            raise UnpackError(f"The file unpacks to over the limit of {most} lines for each of its bytes.")

    def count_bytes(self, size: int, depth: int) -> None:
        self.unpacked_bytes[depth] += size
        total = self.unpacked_bytes[depth]
        if total > limits.MAX_UNPACKED_BYTES:
            raise UnpackError(f"The file unpacks to over the limit of {limits.size_text(limits.MAX_UNPACKED_BYTES)}.")
        if total > limits.UNPACK_ALLOWANCE_BYTES + limits.MAX_UNPACK_RATIO * self.packed_bytes:
            raise UnpackError(f"The file unpacks to over the limit of {limits.MAX_UNPACK_RATIO:,} times its size.")


class Source(io.BufferedIOBase):
    """A forward-only stream whose first bytes can be looked at, and whose damage is the user's error."""

    def __init__(self, stream: IO[bytes], budget: _Budget, depth: int = 0) -> None:
        self.inner, self._budget, self._depth = stream, budget, depth
        self.head = self._unread = self._read(_HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        size = sys.maxsize if size is None or size < 0 else size
        data, self._unread = self._unread[:size], self._unread[size:]
        return data + self._read(size - len(data)) if size > len(data) else data

    def count_lines(self, count: int) -> None:
        self._budget.count_lines(count)

    def drain(self) -> None:
        while self.read(2**20):
            pass

    def _read(self, size: int) -> bytes:
        if self._depth == 0:
            # A fault in reading the stored file itself is not the user's.
            return self.inner.read(size)
        with _reporting_damage():
            data = self.inner.read(size)
        self._budget.count_bytes(len(data), self._depth)
        return data


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise _DamageError("The compressed file is cut short. Copy it from the server again.") from error
    except _DAMAGE as error:
        # A damaged zip can send a seek to before its start. Other system errors are not the file's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise _DamageError(f"The archive is cut short or damaged ({error}). Copy it from the server again.") from error


def _members(name: str, source: Source, budget: _Budget, depth: int) -> Iterator[Member]:
    if depth > limits.MAX_NESTING:
        raise UnpackError(f"The file is packed over the limit of {limits.MAX_NESTING} levels deep.")
    decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if source.head.startswith(magic)), None)
    if decompress and name:
        entries = _tested_entry(source, decompress, budget, depth)
    elif decompress:
        entries = iter([("", decompress(source))])
    elif source.head.startswith(_ZIP):
        entries = _zip_entries(source, budget, depth)
    elif source.head[257:262] == b"ustar" and b"\0" in source.head[:257]:
        entries = _tar_entries(source, budget)
    else:
        yield Member(name, source)
        return
    for inner_name, content in entries:
        path = "/".join(filter(None, [name, inner_name]))
        if isinstance(content, str):
            yield Member(path, Source(io.BytesIO(), budget), fault=content)
        else:
            yield from _members(path, Source(content, budget, depth + 1), budget, depth + 1)


def _tested_entry(source: Source, decompress: Callable[[Any], Any], budget: _Budget, depth: int) -> Iterator[_Entry]:
    """Reads a compressed member through first, so a cut one is skipped whole and the rest of its archive goes on."""
    with tempfile.SpooledTemporaryFile(2**24) as copy:
        shutil.copyfileobj(source, copy)
        copy.seek(0)
        before = budget.unpacked_bytes[depth + 1]
        try:
            Source(decompress(copy), budget, depth + 1).drain()
        except _DamageError as error:
            yield "", str(error)
            return
        budget.unpacked_bytes[depth + 1] = before
        copy.seek(0)
        yield "", decompress(copy)


def _zip_entries(source: Source, budget: _Budget, depth: int) -> Iterator[_Entry]:
    with tempfile.SpooledTemporaryFile(2**24) as copy, _reporting_damage():
        # A zip's directory is at its end, so one inside another stream needs a copy that can seek.
        if depth:
            shutil.copyfileobj(source, copy)
        archive = zipfile.ZipFile(copy if depth else source.inner)
        for _ in archive.infolist():
            budget.count_member()
        for entry in archive.infolist():
            if not entry.is_dir():
                yield entry.filename, _open_zip_entry(archive, entry)


def _open_zip_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes] | str:
    try:
        return archive.open(entry)
    except NotImplementedError:
        return "It is zipped by a method that cannot be read, such as Deflate64. Pack it with gzip."
    except RuntimeError:
        return "It is protected by a password."


def _tar_entries(source: Source, budget: _Budget) -> Iterator[_Entry]:
    with _reporting_damage(), tarfile.open(fileobj=source, mode="r|", bufsize=2**16, errors="replace") as archive:
        for entry in archive:
            budget.count_member()
            if entry.isfile() and (content := archive.extractfile(entry)):
                yield entry.name, content
        # tarfile takes a cut between members for the end, which is really marked by empty blocks.
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise EOFError
    # A compressor's checksum comes after the archive's end.
    source.drain()
