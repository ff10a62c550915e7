"""Uploaded files, kept compressed."""

import hashlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from apps.logs.models import LogFile
from apps.sites.models import Site, random_key
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.limits import MAX_FILE_BYTES, size_text
from weblogmine.engine.logs.unpack import is_compressed, zstd

BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Original:
    path: str
    digest: str
    size: int
    packed: bool


def store_original(site: Site, stream: IO[bytes]) -> Original:
    """Reads the stream once, so the digest is true of what was stored even if the file is still growing."""
    digest, size = hashlib.sha256(), 0
    block = stream.read(BLOCK_BYTES)
    packed = bool(block) and not is_compressed(block)
    with tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as draft:
        while block:
            check_size(size := size + len(block))
            digest.update(block)
            # A frame for each block is quicker than one stream, and reads back as one.
            draft.write(zstd.compress(block, level=1) if packed else block)
            block = stream.read(BLOCK_BYTES)
        path = default_storage.save(site.path("originals", random_key()), File(draft))
    return Original(path, digest.hexdigest(), size, packed)


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"it is larger than the limit of {size_text(MAX_FILE_BYTES)}; compress or split it")


def original_blocks(file: LogFile) -> Iterator[bytes]:
    """The bytes as they were uploaded."""
    with default_storage.open(file.original) as stream:
        content = zstd.open(stream) if file.packed else stream
        while block := content.read(BLOCK_BYTES):
            yield block
