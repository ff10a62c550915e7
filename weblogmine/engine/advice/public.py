"""Which pages may be named in something that anyone can read, or fetched ahead of a click."""

import numpy as np
import polars as pl

from weblogmine.engine.advice.arrays import Flags, pair_keys, runs
from weblogmine.engine.sessions.visits import Visits

MIN_PUBLIC_VISITORS = 10

_GAP = r"(?:[-_ +]|%20)?"
# These act wherever they stand in an address.
_ACTING_PHRASES = (
    rf"(log|sign)(out|off)|(^|[^a-z])(log|sign){_GAP}(out|off)|add{_GAP}to{_GAP}(cart|basket|bag|wish|compare|fav)"
    rf"|(cart|basket){_GAP}(add|remove|update)|remove{_GAP}(from|item)|unsubscribe|opt{_GAP}out"
    r"|abmelden|ausloggen|uitloggen|d[eé]connexion|cerrar[-_]?sesi[oó]n"
)
# Everyday words count only in a part of an address that has no other kind: /edit-profile, not /how-to-delete.
_ACTIONS = (
    "add|remove|delete|destroy|cancel|confirm|approve|reject|accept|activate|deactivate|verify|reset|revoke|toggle"
    "|vote|upvote|downvote|like|unlike|follow|unfollow|subscribe|buy|pay|redeem|edit|update|save|submit|clear|empty"
    "|reorder|disconnect|exit|switch|set|mark|change|forgot|manage|enable|disable"
)
_ACCOUNT_AREAS = (
    r"accounts?|acct|profiles?|orders?|settings|preferences|dashboard|cart|basket|wishlist|my|me|users?|customer"
    r"|members?|admin|administrator|private|inbox|messages|notifications|billing|invoices?|receipts?|payments?"
    rf"|subscriptions?|checkouts?|(?:log|sign){_GAP}(?:in|on|up)|register|o?auth2?|sso|saml|[2m]fa|otp|sessions?"
    rf"|invite|invitations?|tokens?|secret|coupon|cpanel|client{_GAP}area|thank{_GAP}you|shopping{_GAP}bag"
    r"|konto|warenkorb|kasse|anmelden|compte|panier|connexion|cuenta|carrito"
)
_COMPANIONS = (
    r"your|wp|mein|mon|mi|shopping|view|show|download|track|quick|apply|end|new|all|to|now|as[-_]?read|items?|post|comment|e-?mail"
    r"|address(?:es)?|info|details?|history|status|summary|overview|page|area|home|form|step|bag|list|language|lang"
    r"|locale|currency|theme|success|complete|confirmation|methods?|shipping|review|[0-9]+"
)
_ALSO_PRIVATE = r"order[-_][a-z0-9_]+|(?:[a-z]+[-_]?)?passw(?:or)?d(?:[-_]?[a-z]+)?|bag"
_SECRET_PARAMETERS = (
    r"[?&;][a-z0-9_-]*(token|key|nonce|secret|sig|signature|session|sess(ion)?_?id|sid|auth|code|action|cmd|do)="
)
_MAILBOX = "@|%40"
_TOKENS = r"(?i:[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{16})|[0-9]{12}|([A-Z0-9]{4,}-){3}[A-Z0-9]{4}"
# Hardly any real page has these in its name. They must not reach a page that shows suggestions.
_MARKUP = r'[<>"\\\x00-\x1f]'


def public_pages(visits: Visits) -> Flags:
    """By page id."""
    # Two visitors who share the low half of their hash count as one, which errs on the safe side.
    visitor = (visits.frame["visitor"].to_numpy() & 0xFFFFFFFF)[visits.sessions]
    keys = pair_keys(visits.pages, visitor)
    keys.sort()
    visitors = np.bincount(keys[runs(keys)[0]] >> 32, minlength=len(visits.names))
    public = visitors >= MIN_PUBLIC_VISITORS
    public[public] = ~is_private(visits.names.filter(public))
    return public


def is_private(names: pl.Series) -> Flags:
    """Addresses that act, belong to an account or hold what may be a secret."""
    telling = f"{_ACTIONS}|{_ACCOUNT_AREAS}"
    known = f"{telling}|{_COMPANIONS}"
    phrase = f"(?:(?:{_COMPANIONS}){_GAP})*(?:{telling})(?:{_GAP}(?:{known}))*"
    pattern = "|".join([_ACTING_PHRASES, _whole_part(f"{phrase}|{_ALSO_PRIVATE}"), _SECRET_PARAMETERS, _MAILBOX])
    # In a basket, a bar code or a stock number is simply the item's name.
    is_address = names.str.contains("^(https?:)?/")
    is_odd = is_address & (names.str.contains(f"{_TOKENS}|{_MARKUP}") | _has_random_word(names))
    return (names.str.to_lowercase().str.contains(pattern) | is_odd).to_numpy()


def _whole_part(words: str) -> str:
    return rf"(^|[/?&=])({words})($|[/?&=;]|\.[a-z0-9]+($|[/?;]))"


def _has_random_word(names: pl.Series) -> pl.Series:
    """Words keep to letters or to digits for long; random text switches between digits and cases all the time."""
    word = pl.element()
    switches = word.str.count_matches(r"[A-Za-z]\d") + word.str.count_matches(r"\d[A-Za-z]")
    humps = word.str.count_matches(r"[a-z][A-Z]") + word.str.count_matches(r"[A-Z]{2}[a-z]")
    random = (switches >= 4) | ((switches + humps) * 4 > word.str.len_chars()) | (word.str.len_chars() >= 32)
    unspeakable = word.str.contains(r"[b-df-hj-np-tv-xz]{9}")
    return names.str.extract_all(r"[A-Za-z0-9]{8,}").list.eval(random | unspeakable).list.any()
