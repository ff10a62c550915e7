"""The mining kernel against pyfim, rusket and mlxtend, each from its own in-memory form.

Needs `pip install pyfim rusket`. A peer's time is that of its fastest algorithm; rusket is called below its pandas
layer, on the same arrays as ours. The number of itemsets and the sum of their counts must agree.
"""

import argparse
from fractions import Fraction
from functools import partial
from pathlib import Path

import fim
import numpy as np
from rusket import _rusket

from benchmarks.exactness import mlxtend_itemsets, one_hot
from benchmarks.transactions import load, timed
from weblogmine.engine.patterns.itemsets import frequent_itemsets
from weblogmine.engine.patterns.thresholds import TooManyPatterns, min_count, parse_share
from weblogmine.engine.sessions.visits import Visits

UNBOUNDED = 22
SHORT = 4

# Seconds, and the number of itemsets with the sum of their counts.
Outcome = tuple[float, tuple[int, int]]


def ours(visits: Visits, least: int, length: int) -> Outcome:
    seconds, found = timed(partial(frequent_itemsets, visits.bounds, visits.pages, least, length), repeats=5)
    return seconds, (len(found.counts), int(found.counts.sum()))


def pyfim(visits: Visits, least: int, length: int) -> Outcome:
    # It leaves out items that are in every transaction, unless one is empty.
    lists: list[list[int]] = [*(row.tolist() for row in np.split(visits.pages, visits.bounds[1:-1])), []]
    runs = (timed(partial(miner, lists, supp=-least, zmax=length)) for miner in (fim.fpgrowth, fim.eclat))
    return min((seconds, (len(found), sum(count for _, count in found))) for seconds, found in runs)


def rusket(visits: Visits, least: int, length: int) -> Outcome:
    items = visits.pages[np.lexsort((visits.pages, visits.sessions))]
    arguments = (visits.bounds.astype(np.int32), items, len(visits.names), least, length)
    runs = (timed(partial(miner, *arguments)) for miner in (_rusket.fpgrowth_from_csr, _rusket.eclat_from_csr))
    return min((seconds, (len(counts), int(counts.sum()))) for seconds, (counts, _, _) in runs)


def mlxtend(visits: Visits, least: int, length: int) -> Outcome:
    seconds, found = timed(partial(mlxtend_itemsets, one_hot(visits, least), least, length), repeats=1)
    return seconds, (len(found), round(found["support"].sum() * len(visits)))


def compare(visits: Visits, support: Fraction, with_mlxtend: bool) -> str:
    least, length = min_count(support, len(visits)), UNBOUNDED
    try:
        seconds, found = ours(visits, least, length)
    except TooManyPatterns:
        length = SHORT
        seconds, found = ours(visits, least, length)
    cells = [f"{found[0]:,}", "any" if length == UNBOUNDED else str(length), f"{seconds * 1000:.1f} ms"]
    for peer in (pyfim, rusket, mlxtend)[: 3 if with_mlxtend else 2]:
        theirs, their_found = peer(visits, least, length)
        if their_found != found:
            raise SystemExit(f"{peer.__name__} found {their_found}, not {found}")
        cells.append(f"{theirs / seconds:.1f}x")
    return " | ".join(cells if with_mlxtend else [*cells, "not run"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="files of transactions")
    parser.add_argument("--supports", nargs="+", default=["1%", "0.25%", "0.05%"])
    parser.add_argument("--mlxtend-down-to", type=parse_share, default="0.25%", help="it takes minutes below this")
    options = parser.parse_args()
    print("| Data | Support | Itemsets | Length | Kernel | pyfim | rusket | mlxtend |\n" + "|---" * 8 + "|")
    for path in options.paths:
        visits = load(path)
        for text in options.supports:
            support = parse_share(text)
            row = compare(visits, support, support >= options.mlxtend_down_to)
            print(f"| {path.name.split('.')[0]} | {text} | {row} |", flush=True)


if __name__ == "__main__":
    main()
