"""Finding thresholds that work when the given ones yield too many patterns. Each is tried, never estimated."""

from collections.abc import Iterator
from dataclasses import replace

from weblogmine.engine.patterns.parts import Part
from weblogmine.engine.patterns.rules import find_rules
from weblogmine.engine.patterns.thresholds import LADDER, Limits, Thresholds, TooManyPatterns, format_share, min_count


def workable_thresholds(everything: Part, asked: Thresholds, limits: Limits) -> Thresholds | None:
    """The lowest higher support that fits, or failing that a shorter maximum length."""
    shorter = range(min(asked.max_length - 1, limits.itemsets.bit_length()), 0, -1)
    for start in (asked, *(replace(asked, max_length=length) for length in shorter)):
        if fits(everything, replace(start, support=LADDER[-1]), limits):
            options = _rising(start, len(everything.transactions), include_start=start != asked)
            return next((option for option in options if fits(everything, option, limits)), None)
    return None


def describe_overflow(asked: Thresholds, workable: Thresholds | None, limits: Limits) -> str:
    problem = f"Too many patterns: more than {limits.itemsets:,} itemsets or {limits.rules:,} rules."
    if workable is None:
        return f"{problem} The sessions have too many pages in common for any threshold to help."
    changes = [f"minimum support of {format_share(workable.support)}"] if workable.support != asked.support else []
    changes += [f"maximum length of {workable.max_length}"] if workable.max_length != asked.max_length else []
    return f"{problem} A {' with a '.join(changes)} works."


def _rising(start: Thresholds, sessions: int, *, include_start: bool) -> Iterator[Thresholds]:
    if include_start:
        yield start
    tried = min_count(start.support, sessions)
    for step in LADDER:
        if min_count(step, sessions) > tried:
            tried = min_count(step, sessions)
            yield replace(start, support=step)


def fits(everything: Part, thresholds: Thresholds, limits: Limits) -> bool:
    least = min_count(thresholds.support, len(everything.transactions))
    try:
        lattice = everything.frequent(least, thresholds.max_length, limits.itemsets)
        find_rules(lattice, thresholds.confidence, limits.rules)
    except TooManyPatterns:
        return False
    return True
