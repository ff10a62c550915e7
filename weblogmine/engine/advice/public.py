"""Which pages may be named in something that anyone can read, or fetched ahead of a click."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.advice.arrays import pair_keys, split_keys
from weblogmine.engine.sessions.visits import Visits

MIN_PUBLIC_VISITORS = 10

# These act wherever they stand in an address.
_ACTING_PHRASES = (
    r"(log|sign)[-_]?(out|off)|add[-_]?to[-_]?(cart|basket|bag|wish|compare)|(cart|basket)[-_]?(add|remove|update)"
    r"|remove[-_]?(from|item)|unsubscribe|opt[-_]?out|abmelden|deconnexion|cerrar[-_]?sesion"
)
# These are everyday words, so they count only as a whole part of an address: /posts/7/delete, not /how-to-delete.
_ACTIONS = (
    "add|remove|delete|destroy|cancel|confirm|approve|reject|accept|activate|deactivate|verify|reset|revoke|toggle"
    "|vote|upvote|downvote|like|unlike|follow|unfollow|subscribe|buy|pay|redeem|edit|update|save|submit|clear|empty"
)
_COMMANDS = rf"{_ACTIONS}|(?:{_ACTIONS})[-_]?(?:items?|cart|account|user|post|comment|order|e-?mail|password|now)"
_ACCOUNT_AREAS = (
    r"(my|your|user|customer)?[-_]?(accounts?|profile|orders?|settings|preferences|dashboard|cart|basket|wishlist)"
    r"|my|me|users?|customer|members?|(wp-)?admin|administrator|private|inbox|messages|billing|invoices?|payments?"
    r"|checkouts?|order[-_]\w+|(wp-)?(log|sign)[-_]?(in|on|up)|register|o?auth2?|sso|sessions?|invite|invitations?"
    r"|(\w+[-_])?password([-_]\w+)?|konto|warenkorb|kasse|(mon-)?compte|panier|(mi-)?cuenta|carrito"
)
_SECRET_PARAMETERS = r"[?&;][\w-]*(token|key|nonce|secret|sig|signature|session|sessid|sid|auth|code|action|cmd|do)="
_TOKENS = r"[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{16}|\d{12}|@|%40"


def public_pages(visits: Visits) -> NDArray[np.bool_]:
    """By page id."""
    # Two visitors who share the low half of their hash count as one, which errs on the safe side.
    visitor = (visits.frame["visitor"].to_numpy() & 0xFFFFFFFF)[visits.sessions]
    keys = np.sort(pair_keys(visits.pages, visitor))
    pages, _ = split_keys(keys[np.diff(keys, prepend=-1) > 0])
    public = np.bincount(pages, minlength=len(visits.names)) >= MIN_PUBLIC_VISITORS
    public[public] = ~is_private(visits.names.filter(public))
    return public


def is_private(names: pl.Series) -> NDArray[np.bool_]:
    """Addresses that act, belong to an account or hold what may be a secret."""
    pattern = "|".join(
        [_ACTING_PHRASES, _whole_part(_COMMANDS), _whole_part(_ACCOUNT_AREAS), _SECRET_PARAMETERS, _TOKENS]
    )
    return (names.str.to_lowercase().str.contains(pattern) | _has_random_word(names)).to_numpy()


def _whole_part(words: str) -> str:
    return rf"(^|[/?&=])({words})($|[/?&=;]|\.\w+($|[/?]))"


def _has_random_word(names: pl.Series) -> pl.Series:
    """Words keep to letters or to digits for long; random text switches between digits and cases all the time."""
    word = pl.element()
    switches = word.str.count_matches(r"[A-Za-z]\d") + word.str.count_matches(r"\d[A-Za-z]")
    humps = word.str.count_matches(r"[a-z][A-Z]")
    random = (switches >= 4) | ((switches + humps) * 4 > word.str.len_chars()) | (word.str.len_chars() >= 32)
    return names.str.extract_all(r"[A-Za-z0-9]{8,}").list.eval(random).list.any()
