"""Routes whose steps a link should not skip."""

import re
from itertools import pairwise

from weblogmine.engine.advice.structure import Structure

_FORM_STEP = re.compile(
    r"(?i)(^|[/_.=-])(check-?out|thanks|thank-?you|confirm(ation)?|success|complete|step[-_]?\d+)($|[/.?&])"
)
_GATE = re.compile(r"(?i)(^|[/_.=-])(cart|basket|(log|sign)[-_]?(in|on|up|out))($|[/.?&])")
_DEED = re.compile(
    r"(?i)(^|[/?&=_.-])((log|sign)[-_]?(out|off)|add[-_]?to[-_]?(cart|basket)|cart/(add|remove))($|[/.?&=])"
)
_NUMBER = re.compile(r"[0-9]+")


def is_meant_to_be_walked(route: list[str], structure: Structure) -> bool:
    """Checkouts, sign-ins, ways to an address that acts, and numbered pages that people read one after another."""
    if any(map(_FORM_STEP.search, route[1:])) or _GATE.search(route[-2]) or _DEED.search(route[-1]):
        return True
    templates = {_NUMBER.sub("#", name) for name in route[1:]}
    if len(templates) > 1:
        return False
    # Where every page is numbered, only counting up marks a series.
    return templates != {structure.main_template} or all(_counts_up(*pair) for pair in pairwise(route[1:]))


def _counts_up(earlier: str, later: str) -> bool:
    return int(_NUMBER.findall(later)[-1]) == int(_NUMBER.findall(earlier)[-1]) + 1
