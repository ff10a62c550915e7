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


def address(name: str, *schemes: str) -> str:
    """The variable's URL, or "" if it is unset. The message leaves out the value, which may hold a password."""
    text = os.environ.get(name, "")
    with suppress(ValueError):
        if not text or (urlsplit(text).scheme in schemes and urlsplit(text).port != 0):
            return text
    raise ImproperlyConfigured(
        f"{name} must be a URL that starts with {schemes[0]}:// (escape any / # ? in a password)"
    )


def public_address(text: str) -> SplitResult:
    parts = urlsplit(text.rstrip("/"))
    if not parts.hostname or parts.path:
        raise ImproperlyConfigured(f"WEBLOGMINE_URL must look like https://logs.example.com, not {text!r}")
    return parts


def existing_folder(name: str) -> str:
    path = os.environ.get(name, "")
    if path and not Path(path).is_dir():
        raise ImproperlyConfigured(f"{name} must be a folder, and {path!r} is not")
    return path


def whole_number(name: str, default: int, least: int = 1) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or int(text) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number from {least} up, not {text!r}")
    return int(text)
