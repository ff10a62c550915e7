"""Random secrets that are shown once and kept only as a hash."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(24)


def secret_digest(secret: str) -> str:
    # A slow hash protects guessable passwords; these have 192 random bits.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
