"""What changed between two runs, beyond chance.

Runs usually share sessions, which a test must not count on both sides. So the whole earlier run is tested against the
sessions that only the later one has or, if it has none, the later run against those that only the earlier one has.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.patterns.columns import TRUSTED
from weblogmine.engine.patterns.measures import fisher_p
from weblogmine.engine.patterns.parts import Part
from weblogmine.engine.patterns.significance import benjamini_hochberg
from weblogmine.engine.sessions.visits import Visits

# On a large site nearly any difference is significant. Below this ratio it is not worth the admin's time.
LEAST_RATIO = 1.1
SIDES = ["antecedent", "consequent"]
SESSION_COLUMNS = ["start", "visitor", "pages"]

# Rows n, a and c: the sessions, those with the antecedent and those with both sides. One column a rule.
Counts = NDArray[np.int64]


class Outcome(NamedTuple):
    rules: pl.DataFrame
    sessions: int
    # SESSION_COLUMNS of the segments that the other run does not have.
    unshared: pl.DataFrame


def find_changes(before: Outcome, after: Outcome) -> pl.DataFrame:
    """One row for each rule, trusted in either run, that is new, gone, stronger or weaker. The surest come first."""
    rules = _trusted_in_either(before.rules, after.rules)
    only_before = _count(_own_sessions(before.unshared, after.unshared), rules)
    only_after = _count(_own_sessions(after.unshared, before.unshared), rules)
    shared = np.where(
        rules["count_after"].is_not_null().to_numpy(),
        _stored(rules, after.sessions, "_after") - only_after,
        _stored(rules, before.sessions, "") - only_before,
    )
    earlier, later = only_before + shared, only_after + shared
    samples = (earlier, only_after) if only_after[0].any() else (only_before, later)
    was, now = (rules[column].fill_null(False).to_numpy() for column in ("trusted", "trusted_after"))
    # A rule that came or went may have done so by its support, as with a new page, or by its confidence.
    by_support, support_trend = _test(0, samples, (earlier, later))
    by_confidence, confidence_trend = _test(1, samples, (earlier, later))
    by_support = np.where(support_trend == now.astype(int) - was, by_support, 1)
    by_confidence = np.where((was == now) | (confidence_trend == now.astype(int) - was), by_confidence, 1)
    p_value = np.where(was == now, by_confidence, np.minimum(1, 2 * np.minimum(by_support, by_confidence)))
    table = rules.select(
        *SIDES,
        kind=np.select([~was, ~now, confidence_trend > 0], ["new", "gone", "stronger"], "weaker"),
        **_columns("before", earlier),
        **_columns("after", later),
        p_value=p_value,
    )
    # Luck may have made any of the runs' rules a trusted one, so all of them count as tried.
    hypotheses = max(rules.height, before.rules.height, after.rules.height)
    changed = table.fill_nan(None).filter(benjamini_hochberg(p_value, hypotheses))
    return changed.select("kind", pl.exclude("kind")).sort("p_value", maintain_order=True)


def _trusted_in_either(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    rule = pl.concat_str(pl.col(SIDES).list.join("\n"), separator="\n\n")
    earlier, later = (
        rules.filter(TRUSTED).select(*SIDES, "count", "antecedent_count", rule=rule, trusted=True)
        for rules in (before, after)
    )
    both = earlier.join(later, on="rule", how="full", suffix="_after", coalesce=True).sort("rule")
    return both.with_columns(pl.coalesce(side, f"{side}_after") for side in SIDES)


def _own_sessions(sessions: pl.DataFrame, others: pl.DataFrame) -> Visits:
    """A day that grew between the runs is a new segment, but most of its sessions are the same. Baskets never match."""
    identity = [pl.col("start"), pl.col("visitor"), pl.col("pages").list.join("\n")]
    return Visits(sessions.join(others, on=identity, how="anti").select("pages"))


def _count(visits: Visits, rules: pl.DataFrame) -> Counts:
    part = Part(visits)
    sides = (rules["antecedent"], rules["antecedent"].list.concat(rules["consequent"]))
    return np.vstack([np.full(rules.height, len(visits)), *(part.count(pages)["count"] for pages in sides)])


def _stored(rules: pl.DataFrame, sessions: int, suffix: str) -> Counts:
    counts = (rules[column + suffix].fill_null(0) for column in ("antecedent_count", "count"))
    return np.vstack([np.full(rules.height, sessions), *counts])


def _test(
    base: int, samples: tuple[Counts, Counts], runs: tuple[Counts, Counts]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Fisher's two-sided test of a change in c over the given row, and the runs' own trend: 1, -1, or 0 if slight."""
    old, new = runs[0][2] * runs[1][base], runs[1][2] * runs[0][base]
    trend = (new > LEAST_RATIO * old).astype(np.int64) - (old > LEAST_RATIO * new)
    higher = np.where(trend > 0, samples[1], samples[0])
    total = samples[0] + samples[1]
    p_value = np.minimum(1, 2 * fisher_p(total[base], higher[base], total[2], higher[2]))
    return np.where(trend == 0, 1, p_value), trend


def _columns(run: str, counts: Counts) -> dict[str, NDArray[np.number]]:
    with np.errstate(invalid="ignore"):
        confidence = counts[2] / counts[1]
    return {f"{run}_count": counts[2], f"{run}_antecedent_count": counts[1], f"{run}_confidence": confidence}
