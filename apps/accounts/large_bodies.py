"""waitress spools a whole request to disk before Django sees it, so strangers' uploads have to be stopped earlier."""

import json
from contextlib import closing
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from apps.accounts.models import Token
from apps.accounts.tokens import find_token

# Far more than any form that a stranger can send.
STRANGER_BYTES = 1 << 20


def guard_large_bodies() -> None:
    HTTPChannel.parser_class = _GuardedParser


def _is_known(headers: dict[str, str]) -> bool:
    # This thread serves no requests, so nothing else would renew a broken connection.
    with closing(connection):
        token = find_token(headers.get("AUTHORIZATION", "").rpartition(" ")[2])
        if token and token.scope != Token.Scope.SUGGEST:
            return True
        return SESSION_KEY in SessionStore(parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME))


class _Refusal:
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"detail": "To upload, sign in or send a valid write token."}).encode()
        return "401 Unauthorized", [("Content-Type", "application/json"), ("WWW-Authenticate", "Bearer")], body


class _Drain(bytearray):
    """Takes the place of the spool. Hanging up on a client that is still sending would hide the answer from it."""

    def append(self, data: Any) -> None:
        pass

    def close(self) -> None:
        pass


class _GuardedParser(HTTPRequestParser):
    refused: bool | None = None
    error: Any
    completed: bool
    expect_continue: bool

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        large = max(self.content_length, self.body_bytes_received) > STRANGER_BYTES
        if large and self.refused is None:
            self.refused = not _is_known(self.headers)
            if self.refused:
                self.body_rcv.buf.close()
                self.body_rcv.buf = _Drain()
        if self.refused and (self.completed or self.expect_continue):
            self.error, self.completed, self.expect_continue = _Refusal(), True, False
        return consumed
