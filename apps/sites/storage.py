"""Files in Django's storage. A name is always written whole, and writing it again replaces it."""

import os
import tempfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage

if TYPE_CHECKING:
    import polars as pl


class AtomicFileStorage(FileSystemStorage):
    """Behaves as object stores do: a reader, or a crash, never leaves or sees half a file."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".")
        try:
            with os.fdopen(descriptor, "wb") as stream:
                stream.writelines(content.chunks(4 << 20))
                stream.flush()
                os.fsync(descriptor)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
        return name


def write_bytes(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def read_bytes(name: str) -> bytes:
    with default_storage.open(name) as stream:
        return stream.read()


def frame_bytes(frame: "pl.DataFrame") -> bytes:
    buffer = BytesIO()
    frame.write_parquet(buffer, compression="zstd", compression_level=1)
    return buffer.getvalue()


def write_frame(name: str, frame: "pl.DataFrame") -> None:
    write_bytes(name, frame_bytes(frame))


def scan_frames(*names: str) -> "pl.LazyFrame":
    import polars as pl

    return pl.scan_parquet([read_bytes(name) for name in names])


def read_frame(name: str) -> "pl.DataFrame":
    return scan_frames(name).collect()


def names_in(folder: str) -> list[str]:
    """Every finished file under a folder, at any depth."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        nested = [name for child in folders for name in names_in(f"{folder}/{child}")]
        return nested + [f"{folder}/{file}" for file in files if not file.startswith(".")]
    return []


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for child in folders:
            delete_folder(f"{folder}/{child}")
        for file in files:
            default_storage.delete(f"{folder}/{file}")
        default_storage.delete(folder)
