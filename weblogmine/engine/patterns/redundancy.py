"""Rules that say nothing that a shorter one does not."""

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.patterns.lattice import Lattice, Rows
from weblogmine.engine.patterns.rules import Rules, shrink
from weblogmine.engine.patterns.significance import unrelated


def find_redundant(lattice: Lattice, bands: NDArray[np.int64], rules: Rules) -> NDArray[np.bool_]:
    redundant = _has_simpler_rule(lattice, rules) | _has_passenger(lattice, rules)
    for side, other in ((rules.antecedent, rules.consequent), (rules.consequent, rules.antecedent)):
        lengths = lattice.lengths[side]
        for place in range(lattice.width):
            open_ = np.flatnonzero(~redundant & (lengths > max(place, 1)))
            redundant[open_] = _adds_nothing(lattice, bands, Rules(side, other, rules.whole).take(open_), place)
    shorter_side = np.minimum(lattice.lengths[rules.antecedent], lattice.lengths[rules.consequent])
    open_ = np.flatnonzero(~redundant & (shorter_side > 1))
    redundant[open_] = _falls_apart(lattice, bands, rules.whole[open_])
    return redundant


def _has_simpler_rule(lattice: Lattice, rules: Rules) -> NDArray[np.bool_]:
    """Whether part of the antecedent predicts the consequent as confidently."""
    counts = lattice.counts
    found = np.zeros(len(rules.whole), bool)
    rule, smaller, first = np.arange(len(found)), rules.antecedent, np.zeros(len(found), np.int64)
    while rule.size:
        source, smaller, first = shrink(lattice, smaller, first)
        rule = rule[source]
        together = counts[lattice.plus(smaller, rules.consequent[rule])]
        found[rule[together * counts[rules.antecedent[rule]] >= counts[rules.whole[rule]] * counts[smaller]]] = True
        open_ = ~found[rule]
        rule, smaller, first = rule[open_], smaller[open_], first[open_]
    return found


def _has_passenger(lattice: Lattice, rules: Rules) -> NDArray[np.bool_]:
    """Whether a consequent page always comes with the rule's other pages, as a section does with a page inside it."""
    rule, smaller, _ = shrink(lattice, rules.consequent, np.zeros_like(rules.consequent))
    same = lattice.counts[lattice.plus(rules.antecedent[rule], smaller)] == lattice.counts[rules.whole[rule]]
    return np.bincount(rule[same], minlength=len(rules.whole)) > 0


def _adds_nothing(lattice: Lattice, bands: NDArray[np.int64], rules: Rules, place: int) -> NDArray[np.bool_]:
    """Whether the antecedent's page at this place is unrelated to the consequent, given its other pages."""
    rest: Rows = lattice.parents[rules.antecedent, place]
    with_consequent = lattice.plus(rest, rules.consequent)
    return unrelated(bands, rest, rules.antecedent, with_consequent, rules.whole, lattice.lengths[rules.whole])


def _falls_apart(lattice: Lattice, bands: NDArray[np.int64], wholes: Rows) -> NDArray[np.bool_]:
    """Whether two of the pages are unrelated to the others. Else a → b and x → y would bring a, x → b, y with them."""
    apart = np.zeros(len(lattice.counts), bool)
    distinct = np.unique(wholes)
    source, rest, first = shrink(lattice, distinct, np.zeros_like(distinct))
    again, rest, _ = shrink(lattice, rest, first)
    whole = distinct[source[again]]
    split = unrelated(bands, np.zeros_like(whole), rest, lattice.minus(whole, rest), whole, lattice.lengths[whole])
    apart[whole[split]] = True
    return apart[wholes]
