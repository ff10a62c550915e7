"""The settings that are made on first start, or checked before anything uses them."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured


def private_folder(path: str) -> Path:
    folder = Path(path).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"cannot use {folder} for data: {error.strerror}") from error
    return folder


def stored_secret(path: Path) -> str:
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


def public_address(text: str) -> SplitResult:
    address = urlsplit(text.rstrip("/"))
    if address.scheme not in ("http", "https") or not address.hostname or address.path:
        raise ImproperlyConfigured(f"WEBLOGMINE_URL must look like https://logs.example.com, not {text!r}")
    return address


def whole_number(name: str, default: int, least: int = 1) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or int(text) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number from {least} up, not {text!r}")
    return int(text)
