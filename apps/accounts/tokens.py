"""A site's API tokens."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import OperationalError
from django.utils import timezone

from apps.accounts.credentials import new_secret, secret_digest
from apps.accounts.models import Token
from apps.sites.models import Site


def issue_token(site: Site, *, creator: Any, name: str, scope: str) -> str:
    """Returns the token itself, which cannot be had again."""
    secret = f"wlm_{scope}_{new_secret()}"
    site.tokens.create(creator=creator, name=name, scope=scope, digest=secret_digest(secret), ending=secret[-4:])
    return secret


def find_token(secret: str) -> Token | None:
    return Token.objects.select_related("site").filter(digest=secret_digest(secret)).first()


def note_use(token: Token) -> None:
    # Seldom, and never for a visitor's request: on SQLite a write waits for whichever job is writing.
    now = timezone.now()
    if token.scope != Token.Scope.SUGGEST and not (token.last_used and now - token.last_used < timedelta(hours=1)):
        # A full disk need not stop a read.
        with suppress(OperationalError):
            Token.objects.filter(id=token.id).update(last_used=now)
