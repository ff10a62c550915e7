"""What the mining benchmarks share: files of transactions, and the stages of a run done in memory."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.baskets import read_baskets
from weblogmine.engine.patterns import merge
from weblogmine.engine.patterns.lattice import Lattice
from weblogmine.engine.patterns.parts import Part
from weblogmine.engine.patterns.pooling import local_min_count
from weblogmine.engine.patterns.results import rule_table
from weblogmine.engine.patterns.rules import find_rules
from weblogmine.engine.patterns.thresholds import LIMITS, Thresholds, min_count
from weblogmine.engine.sessions.visits import Visits

Result = TypeVar("Result")


class Mined(NamedTuple):
    lattice: Lattice
    rules: pl.DataFrame


class CachedPart:
    """A part that remembers its results, as storage does between runs."""

    def __init__(self, part: Part, least: int) -> None:
        self.part, self.least = part, least
        self.local = self.counts = pl.DataFrame()

    def mine(self, max_length: int) -> None:
        if self.local.is_empty():
            self.local = self.counts = self.part.mine(self.least, max_length)

    def recount(self, candidates: pl.DataFrame) -> None:
        if not merge.covers(self.counts["key"], candidates):
            self.counts = merge.complete_counts([self.counts], candidates, self.part.count)


def load(path: Path) -> Visits:
    with path.open("rb") as stream:
        return Visits(pl.DataFrame({"pages": read_baskets(stream).items}))


def timed(function: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The best wall time, so that threads count in their user's favour. What takes seconds is run only twice."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
        if len(times) > 1 and min(times) > 2:
            break
    return min(times), result


def frequent_in_parts(
    parts: Sequence[CachedPart], thresholds: Thresholds, each: Callable[..., Any] = map
) -> tuple[Lattice, NDArray[np.int64]]:
    """`each` is `map`, or that of a pool of threads."""
    least = min_count(thresholds.support, sum(len(cached.part.transactions) for cached in parts))
    list(each(lambda cached: cached.mine(thresholds.max_length), parts))
    local = _reader([cached.local for cached in parts])
    candidates = merge.find_candidates(local, [cached.least for cached in parts], least, LIMITS.itemsets)
    list(each(lambda cached: cached.recount(candidates), parts))
    return merge.add_up(_reader([cached.counts for cached in parts]), candidates, least, LIMITS.itemsets)


def uncached(parts: Sequence[Part], thresholds: Thresholds, exact_support: bool = False) -> list[CachedPart]:
    alone = exact_support or len(parts) == 1
    return [
        CachedPart(part, local_min_count(thresholds.support, len(part.transactions), alone=alone)) for part in parts
    ]


def mine_in_parts(parts: Sequence[Part], thresholds: Thresholds, exact_support: bool = False) -> Mined:
    lattice, bands = frequent_in_parts(uncached(parts, thresholds, exact_support), thresholds)
    return Mined(lattice, rule_table(lattice, bands, find_rules(lattice, thresholds.confidence, LIMITS.rules)))


def _reader(parts: Sequence[pl.DataFrame]) -> merge.Reader:
    return lambda columns: (counts.select(columns) for counts in parts)
