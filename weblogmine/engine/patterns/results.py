"""The table of rules, with every measure and verdict, and what to tell the admin about it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.patterns.columns import TRUSTED
from weblogmine.engine.patterns.lattice import Lattice
from weblogmine.engine.patterns.measures import measure_table
from weblogmine.engine.patterns.redundancy import find_redundant
from weblogmine.engine.patterns.rules import Rules
from weblogmine.engine.patterns.significance import BandedTest, banded_test, benjamini_hochberg
from weblogmine.engine.patterns.thresholds import Thresholds, format_share, min_count


def rule_table(lattice: Lattice, bands: NDArray[np.int64], rules: Rules) -> pl.DataFrame:
    """Trusted rules come first, and the least likely to be chance first among those."""
    lengths = lattice.lengths[rules.whole]
    test = _test_rules(lattice, bands, rules)
    redundant = find_redundant(lattice, bands, rules)
    significant = _significant(lattice, test.p_value, lengths, redundant)
    a, b, c = (lattice.counts[rows] for rows in rules)
    counts = {"length": lengths, "count": c, "antecedent_count": a, "consequent_count": b}
    verdicts = {"significant": significant, "redundant": redundant, **test._asdict()}
    order = np.lexsort((rules.antecedent, rules.whole, a, -c, test.p_value, ~significant, redundant))
    numbers = pl.DataFrame(counts).hstack(measure_table(lattice.sessions, a, b, c)).hstack(pl.DataFrame(verdicts))
    sides = {side: lattice.pages.gather(getattr(rules, side)[order]) for side in ("antecedent", "consequent")}
    return pl.DataFrame(sides).hstack(numbers[order])


def _test_rules(lattice: Lattice, bands: NDArray[np.int64], rules: Rules) -> BandedTest:
    """A rule and its reverse share one test."""
    split = rules.whole * len(lattice.counts) + np.minimum(rules.antecedent, rules.consequent)
    _, firsts, places = np.unique(split, return_index=True, return_inverse=True)
    distinct = rules.take(firsts)
    test = banded_test(bands, np.zeros_like(firsts), *distinct, lattice.lengths[distinct.whole])
    return BandedTest(test.p_value[places], test.adjusted_lift[places])


def _significant(
    lattice: Lattice, p_values: NDArray[np.float64], lengths: NDArray[np.int64], redundant: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    pages, longer = int((lattice.lengths == 1).sum()), lengths > 2
    # Every pair of frequent pages was in effect tried, whether or not it met the thresholds.
    found = benjamini_hochberg(p_values, pages * (pages - 1) + int(longer.sum()))
    # A real pattern's redundant echoes all count as discoveries, which lowers the bar until chance clears it.
    # So a longer rule must also pass without them, among every frequent itemset extended by any page.
    extended = int(((lattice.lengths > 0) & (lattice.lengths < lengths.max(initial=0))).sum())
    unaided = benjamini_hochberg(np.where(redundant, 1, p_values), extended * (pages - 1))
    return found & (unaided | redundant | ~longer)


def describe_result(lattice: Lattice, table: pl.DataFrame, thresholds: Thresholds) -> str:
    """Why there is no rule, or none to trust. Empty if there is."""
    if table.height:
        trusted = table.select(TRUSTED.any()).item()
        return "" if trusted else "No rule can be trusted yet: too few visits to rule out chance."
    if not lattice.sessions:
        return "No rules: there are no sessions to mine."
    if thresholds.max_length == 1:
        return "No rules: a rule has at least two pages, and the maximum length is 1."
    rows, places = np.nonzero((lattice.parents > 0) & (lattice.lengths > 1)[:, None])
    if rows.size:
        best = (100 * lattice.counts[rows] // lattice.counts[lattice.parents[rows, places]]).max()
        return (
            f"No rules: none reaches a confidence of {format_share(thresholds.confidence)}. "
            f"A minimum confidence of {best / 100:g} gives some."
        )
    least = min_count(thresholds.support, lattice.sessions)
    if least == 1:
        return "No rules: no session has more than one page."
    return (
        f"No rules: no two pages appear together in {least:,} of the {lattice.sessions:,} sessions. "
        f"Add more data, or try a minimum support below {format_share(thresholds.support)}."
    )
