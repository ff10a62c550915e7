import os
import tempfile
from typing import Any

from django.conf import settings
from waitress import create_server

from apps.accounts.links import public_address
from apps.accounts.setup import setup_path
from apps.upkeep.large_bodies import guard_large_bodies
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.limits import MAX_FILE_BYTES
from weblogmine.wsgi import application

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def open_server(host: str, port: int) -> Any:
    guard_large_bodies()
    # waitress spools request bodies to the default temporary folder.
    tempfile.tempdir = settings.FILE_UPLOAD_TEMP_DIR
    proxies: dict[str, Any] = {}
    if settings.PROXY_COUNT:
        proxies = {
            "trusted_proxy": "*",
            "trusted_proxy_count": settings.PROXY_COUNT,
            "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
        }
    try:
        return create_server(
            application, host=host, port=port, threads=8, max_request_body_size=MAX_FILE_BYTES + (1 << 20), **proxies
        )
    except (OSError, OverflowError, ValueError) as error:
        remedy = "Choose another port with --port N, or `make run PORT=N`."
        raise InputError(f"Cannot listen on {host}:{port} ({error}). {remedy}") from error


def greeting(host: str) -> str:
    address = public_address()
    lines = [f"weblogmine is at {address}/ and keeps its data in {settings.DATA_DIR}"]
    if host not in LOOPBACK and not settings.PUBLIC_URL_IS_SET:
        lines.append("To reach it by any other address, set WEBLOGMINE_URL to that address.")
    if os.geteuid() == 0:
        lines.append("It is running as root, which it does not need. Give it a user of its own.")
    if path := setup_path():
        lines.append(f"Create the admin account with this one-time link: {address}{path}")
    return "\n".join(lines)
