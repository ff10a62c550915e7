"""False discoveries, where there is nothing to find.

Real sessions are shuffled so that no page says anything about another, and mined. They are also dealt at random into
two halves, which are compared as two runs.
"""

import argparse
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from benchmarks.transactions import load, mine_in_parts
from weblogmine.engine.patterns.changes import Outcome, find_changes
from weblogmine.engine.patterns.overflow import fits, workable_thresholds
from weblogmine.engine.patterns.parts import Part
from weblogmine.engine.patterns.thresholds import (
    AUTOMATIC_LIMITS,
    FEW_RULES,
    Thresholds,
    automatic_support,
    deeper_support,
)
from weblogmine.engine.sessions.visits import Visits

SWAPS_PER_PAGE = 10


@njit(cache=True)
def _swap(bounds: NDArray, sessions: NDArray, pages: NDArray, pairs: NDArray) -> None:
    for first, second in pairs:
        clash = False
        for place in range(bounds[sessions[first]], bounds[sessions[first] + 1]):
            clash |= pages[place] == pages[second]
        for place in range(bounds[sessions[second]], bounds[sessions[second] + 1]):
            clash |= pages[place] == pages[first]
        if not clash:
            pages[first], pages[second] = pages[second], pages[first]


def shuffled(visits: Visits, seed: int) -> Visits:
    """Swaps pages between sessions, keeping each session's length and each page's count. No page may repeat in one."""
    random, pages = np.random.default_rng(seed), visits.pages.copy()
    for _ in range(SWAPS_PER_PAGE):
        _swap(visits.bounds, visits.sessions, pages, random.integers(len(pages), size=(len(pages), 2)))
    steps = pl.DataFrame({"session": visits.sessions, "pages": visits.names.gather(pages)})
    return Visits(steps.group_by("session", maintain_order=True).agg("pages"))


def default_rules(visits: Visits) -> pl.DataFrame:
    """The rules of a run with the default settings."""
    part = Part(visits)
    for choose in (automatic_support, deeper_support):
        asked = Thresholds(choose(len(visits)), Fraction(1, 5), 4)
        used = asked if fits(part, asked, AUTOMATIC_LIMITS) else workable_thresholds(part, asked, AUTOMATIC_LIMITS)
        rules = mine_in_parts([part], used or asked).rules
        if rules.height >= FEW_RULES or used != asked:
            break
    return rules


def changes_between_halves(sample: Visits) -> int:
    halves = sample.frame.with_columns(start=pl.int_range(pl.len()), visitor=0).iter_slices(-(-len(sample) // 2))
    return find_changes(*(Outcome(default_rules(Visits(half)), half.height, half) for half in halves)).height


def measure(visits: Visits, size: int, seeds: int) -> str:
    samples = [Visits(visits.frame.sample(size, shuffle=True, seed=seed)) for seed in range(seeds)]
    real = default_rules(samples[0])
    trusted = real.filter("significant", ~pl.col("redundant")).height
    clean = sum(not default_rules(shuffled(sample, seed))["significant"].any() for seed, sample in enumerate(samples))
    steady = sum(not changes_between_halves(sample) for sample in samples)
    return f"{size:,} | {trusted:,} of {real.height:,} | {clean} of {seeds} | {steady} of {seeds}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="files of transactions")
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 2000, 10_000, 100_000])
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    print("| Data | Sessions | Trusted rules, real | Shuffles with none significant | Halves with no change |")
    print("|---" * 5 + "|")
    for path in options.paths:
        visits = load(path)
        for size in sorted({min(size, len(visits)) for size in options.sizes}):
            print(f"| {path.name.split('.')[0]} | {measure(visits, size, options.seeds)} |", flush=True)


if __name__ == "__main__":
    main()
