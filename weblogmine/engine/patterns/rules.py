"""Rules from frequent itemsets."""

from fractions import Fraction
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.patterns.lattice import Lattice, Rows
from weblogmine.engine.patterns.thresholds import TooManyPatterns


class Rules(NamedTuple):
    """Rows of a Lattice: for each rule, its two sides and their union."""

    antecedent: Rows
    consequent: Rows
    whole: Rows

    def take(self, chosen: Rows) -> "Rules":
        return Rules(self.antecedent[chosen], self.consequent[chosen], self.whole[chosen])


def find_rules(lattice: Lattice, min_confidence: Fraction, limit: int) -> Rules:
    """Moves pages from the antecedent to the consequent one at a time. Confidence only falls, so failures end there."""
    least = _confident_counts(lattice.counts, min_confidence)
    whole = antecedent = np.arange(len(lattice.counts))
    first = np.zeros_like(whole)
    wholes, antecedents = [whole[:0]], [whole[:0]]
    while whole.size:
        source, antecedent, first = shrink(lattice, antecedent, first)
        confident = lattice.counts[whole[source]] >= least[antecedent]
        whole, antecedent, first = whole[source[confident]], antecedent[confident], first[confident]
        wholes.append(whole)
        antecedents.append(antecedent)
        if sum(map(len, wholes)) > limit:
            raise TooManyPatterns
    whole, antecedent = np.concatenate(wholes), np.concatenate(antecedents)
    return Rules(antecedent, lattice.minus(whole, antecedent), whole)


def shrink(lattice: Lattice, rows: Rows, first: Rows) -> tuple[Rows, Rows, Rows]:
    """Each way to drop one page, at place `first` or later, and keep another: which row, the result and the place.

    Fed its own results, it reaches every non-empty subset exactly once.
    """
    lengths = lattice.lengths[rows]
    ways = np.where(lengths > 1, lengths - first, 0)
    source = np.repeat(np.arange(len(rows)), ways)
    place = np.arange(len(source)) - (ways.cumsum() - ways - first)[source]
    return source, lattice.parents[rows[source], place], place


def _confident_counts(counts: NDArray[np.int64], min_confidence: Fraction) -> NDArray[np.int64]:
    """In Python's integers, as a long fraction times a count can overflow NumPy's."""
    distinct, places = np.unique(counts, return_inverse=True)
    return np.array([ceil(min_confidence * count) for count in distinct.tolist()])[places]
