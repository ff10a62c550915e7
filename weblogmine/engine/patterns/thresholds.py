"""Thresholds as exact fractions, and the choice of a support when the admin has made none."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import ceil

from weblogmine.engine.errors import InputError

MAX_LENGTH = 1000
MAX_SHARE_CHARACTERS = 40
# Supports move in steps, so that a growing site keeps one for months and its cached parts stay useful.
LADDER = (*(Fraction(step, 10**power) for power in range(7, 0, -1) for step in (1, 2, 5)), Fraction(1))
LOWEST_AUTOMATIC_SUPPORT = Fraction(5, 10_000)
FEW_RULES = 100

_SHARE = re.compile(r"(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?)%?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Thresholds:
    support: Fraction
    confidence: Fraction
    max_length: int


@dataclass(frozen=True)
class Limits:
    itemsets: int
    rules: int


LIMITS = Limits(itemsets=500_000, rules=1_000_000)
AUTOMATIC_LIMITS = Limits(itemsets=200_000, rules=200_000)


class TooManyPatterns(Exception):
    """Mining passed its limit and stopped, with no result."""


def spell_support(text: str) -> str:
    """A minimum support in its one spelling, which is "" for automatic."""
    automatic = text.strip().lower() in ("", "auto", "automatic")
    return "" if automatic else format_share(parse_share(text, "minimum support"))


def parse_share(text: str, name: str = "threshold") -> Fraction:
    """Reads 0.005, 0.5%, 5e-3 or 1/200."""
    compact = re.sub(r"\s*([/%])\s*", r"\1", text.strip())
    if len(compact) <= MAX_SHARE_CHARACTERS and _SHARE.fullmatch(compact):
        share = Fraction(compact.removesuffix("%")) / (100 if compact.endswith("%") else 1)
        if share <= 1 and len(format_share(share)) <= MAX_SHARE_CHARACTERS:
            return share
    raise InputError(f"The {name} must be a share from 0 to 1, such as 0.005, 0.5% or 2/9, not {text[:40]!r}.")


def format_share(share: Fraction) -> str:
    decimal = f"{Decimal(share.numerator) / share.denominator:f}"
    return decimal if Fraction(decimal) == share else str(share)


def check_max_length(length: int) -> int:
    if not 1 <= length <= MAX_LENGTH:
        raise InputError(f"The maximum length must be from 1 to {MAX_LENGTH} pages, not {length}.")
    return length


def min_count(share: Fraction, total: int) -> int:
    return max(1, ceil(share * total))


def automatic_support(sessions: int) -> Fraction:
    """The lowest step that asks for two sessions and for a fifth of the square root of their number."""
    steps = (step for step in LADDER if step >= LOWEST_AUTOMATIC_SUPPORT)
    return next((step for step in steps if step * sessions > 1 and 25 * step**2 * sessions >= 1), Fraction(1))


def deeper_support(sessions: int) -> Fraction:
    """For a site whose traffic is spread so thinly that `automatic_support` finds few rules.

    Two steps at most: below them, a large site has millions of pairs that could meet a few times by chance.
    """
    usual = automatic_support(sessions)
    return next((step for step in LADDER if usual / 5 <= step < usual and min_count(step, sessions) >= 3), usual)
