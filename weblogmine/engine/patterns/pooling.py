"""Grouping neighbouring segments into parts, the units of local mining."""

from bisect import bisect
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

from weblogmine.engine.patterns.thresholds import min_count

# With a lower local count, chance alone makes far more candidates than there are frequent itemsets.
POOLED_COUNT = 25
# Mining a part somewhat below the support tightens the merge's bounds, which spares most recounts.
LOCAL_SHARE_OF_SUPPORT = Fraction(3, 4)


def pool_segments(sizes: Sequence[int], digests: Sequence[str], support: Fraction) -> list[range]:
    """Parts that each reach POOLED_COUNT, or else a single one.

    Cuts are tried in the order of the digests, not from one end, so adding or dropping a segment moves only the cuts
    near it. That keeps the cache of a rolling window.
    """
    before = [0, *accumulate(sizes)]
    cuts = [0, len(sizes)]
    for cut in sorted(range(1, len(sizes)), key=lambda cut: digests[cut - 1]):
        place = bisect(cuts, cut)
        smaller = min(before[cut] - before[cuts[place - 1]], before[cuts[place]] - before[cut])
        if min_count(support, smaller) >= POOLED_COUNT:
            cuts.insert(place, cut)
    return [range(*ends) for ends in pairwise(cuts)]


def pool_overflows(parts: list[range], overflows: Callable[[range], bool]) -> list[range]:
    """Widen the parts that are known to overflow, until none is or one part remains."""
    while len(parts) > 1 and (bad := [part for part in parts if overflows(part)]):
        cuts = [part.start for part in parts[1:]] if 2 * len(bad) <= len(parts) else []
        for part in bad:
            # Reaching as far again on each side dilutes a burst in few rounds.
            cuts = [cut for cut in cuts if not part.start - len(part) < cut < part.stop + len(part)]
        parts = [range(*ends) for ends in pairwise([0, *cuts, parts[-1].stop])]
    return parts


def local_min_count(support: Fraction, sessions: int, *, alone: bool) -> int:
    return min_count(support if alone else support * LOCAL_SHARE_OF_SUPPORT, sessions)
