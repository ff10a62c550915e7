"""waitress spools a whole request before Django sees it, so a stranger's upload, or one with no room, stops here."""

import json
import shutil
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.http import parse_cookie
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from apps.accounts.models import Token
from apps.accounts.tokens import find_token
from apps.jobs.runner import DISK_FULL, is_disk_full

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


@dataclass(frozen=True)
class _Refusal:
    status: str
    detail: str
    headers: tuple[tuple[str, str], ...] = ()

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"detail": self.detail}).encode()
        return self.status, [("Content-Type", "application/json"), *self.headers], body


_STRANGER = _Refusal(
    "401 Unauthorized", "To upload, sign in or send a valid write token.", (("WWW-Authenticate", "Bearer"),)
)
_NO_ROOM = _Refusal("507 Insufficient Storage", DISK_FULL)


class _Spool(OverflowableBuffer):
    """Once refused it discards the rest: hanging up on a client that is still sending would hide the answer."""

    refusal: _Refusal | None = None

    def append(self, data: bytes) -> None:
        try:
            if not self.refusal:
                super().append(data)
        except OSError as error:
            if not is_disk_full(error):
                raise
            self.refuse(_NO_ROOM)

    def refuse(self, refusal: _Refusal) -> None:
        self.refusal = refusal
        # Closing tries to write what is buffered.
        with suppress(OSError):
            self.close()


class _GuardedParser(HTTPRequestParser):
    vetted = False
    error: Any
    completed: bool
    expect_continue: bool

    def parse_header(self, header_plus: bytes) -> None:
        self.spool = _Spool(self.adj.inbuf_overflow)
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = self.spool

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.body_rcv is None:
            return consumed
        if not self.vetted and max(self.content_length, self.body_bytes_received) > STRANGER_BYTES:
            self._vet()
        if self.spool.refusal and (self.completed or self.expect_continue):
            self.error, self.completed, self.expect_continue = self.error or self.spool.refusal, True, False
        return consumed

    def _vet(self) -> None:
        self.vetted = True
        if not _is_known(self.headers):
            self.spool.refuse(_STRANGER)
        # Filling the disk only to find out would fail the jobs that are writing meanwhile.
        elif self.content_length > shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free:
            self.spool.refuse(_NO_ROOM)
