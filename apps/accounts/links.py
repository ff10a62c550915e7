"""Whole addresses, for mail and for people to copy. Never from a request: its Host header is the sender's to choose."""

from contextlib import suppress

from django.conf import settings
from django.urls import reverse

ADDRESS_FILE = "address"


def public_address() -> str:
    """WEBLOGMINE_URL, or else where the web app last listened."""
    if not settings.PUBLIC_URL_IS_SET:
        with suppress(FileNotFoundError):
            return (settings.DATA_DIR / ADDRESS_FILE).read_text() or settings.PUBLIC_URL
    return settings.PUBLIC_URL


def public_link(view: str, *arguments: object) -> str:
    return public_address() + reverse(view, args=arguments)


def adopt_port(port: int) -> None:
    """In a file, so that workers and commands give the same links as the web app."""
    address = f"http://127.0.0.1:{port}"
    if not settings.PUBLIC_URL_IS_SET and address != public_address():
        (settings.DATA_DIR / ADDRESS_FILE).write_text(address)
