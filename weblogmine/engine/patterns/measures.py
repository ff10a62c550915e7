"""Measures of a rule A → B, for single counts or whole arrays of them.

Of n sessions, a hold A, b hold B and c hold both. A positive number over zero is infinite, and zero over zero is
NaN, which `measure_table` turns into null.
"""

from collections.abc import Callable
from functools import wraps

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
Measure = Callable[[ArrayLike, ArrayLike, ArrayLike, ArrayLike], Floats]

MEASURES: dict[str, Measure] = {}


def _measure(formula: Callable[[Floats, Floats, Floats, Floats], Floats]) -> Measure:
    @wraps(formula)
    def compute(n: ArrayLike, a: ArrayLike, b: ArrayLike, c: ArrayLike) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return formula(*np.broadcast_arrays(*(np.asarray(count, dtype=np.float64) for count in (n, a, b, c))))

    MEASURES[formula.__name__] = compute
    return compute


def measure_table(n: ArrayLike, a: ArrayLike, b: ArrayLike, c: ArrayLike) -> pl.DataFrame:
    columns = {name: np.atleast_1d(measure(n, a, b, c)) for name, measure in MEASURES.items()}
    return pl.DataFrame(columns, nan_to_null=True)


@_measure
def support(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return c / n


@_measure
def confidence(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return c / a


@_measure
def lift(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return n * c / (a * b)


@_measure
def leverage(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return (n * c - a * b) / n**2


@_measure
def phi(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return (n * c - a * b) / np.sqrt(a * b * (n - a) * (n - b))


@_measure
def odds_ratio(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return c * (n - a - b + c) / ((a - c) * (b - c))


@_measure
def conviction(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return _expected_counterexamples(n, a, b) / (a - c)


@_measure
def cosine(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return c / np.sqrt(a * b)


@_measure
def added_value(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return c / a - b / n


@_measure
def jaccard(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return c / (a + b - c)


@_measure
def fisher_p(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    # Sum the tail that lies away from the mean, where terms shrink. The lower one is the upper tail of A without B.
    upper = c * n > a * b
    tail = _hypergeometric_tail(n, a, np.where(upper, b, n - b), np.where(upper, c, a - c + 1))
    return np.where(upper, tail, 1 - tail)


@_measure
def implication_index(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    expected = _expected_counterexamples(n, a, b)
    return (a - c - expected) / np.sqrt(expected)


@_measure
def intensity(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return special.gammainc(a - c + 1, _expected_counterexamples(n, a, b))


@_measure
def normal_intensity(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return _intensity_of_index(implication_index(n, a, b, c))


@_measure
def inclusion(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    value = ((1 - _doubt((a - c) / a) ** 2) * (1 - _doubt((a - c) / (n - b)) ** 2)) ** 0.25
    return np.where(_expected_counterexamples(n, a, b) > 0, value, 0.0)


@_measure
def entropic_intensity(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return np.sqrt(intensity(n, a, b, c) * inclusion(n, a, b, c))


@_measure
def cohesion(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    return cohesion_of_intensity(intensity(n, a, b, c))


def cohesion_of_intensity(rule_intensity: Floats) -> Floats:
    return np.sqrt(1 - _doubt(1 - rule_intensity) ** 2)


def graded_implication_index(
    n: ArrayLike, a: ArrayLike, b: ArrayLike, c: ArrayLike, a_squares: ArrayLike, b_squares: ArrayLike
) -> Floats:
    """Lagrange's index for values x, y in [0, 1]: a = Σx, b = Σy, c = Σxy, and the squares are Σx² and Σy²."""
    n, a, b, c, xx, yy = (np.asarray(total, dtype=np.float64) for total in (n, a, b, c, a_squares, b_squares))
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = xx * (yy + n - 2 * b) / n
        return np.where(variance > 0, (a - c - _expected_counterexamples(n, a, b)) / np.sqrt(variance), np.nan)


def graded_intensity(
    n: ArrayLike, a: ArrayLike, b: ArrayLike, c: ArrayLike, a_squares: ArrayLike, b_squares: ArrayLike
) -> Floats:
    return _intensity_of_index(graded_implication_index(n, a, b, c, a_squares, b_squares))


def individual_value(has_antecedent: ArrayLike, has_consequent: ArrayLike) -> Floats:
    """1 for an individual with B, 0 for a counter-example, and ½ for one with neither side."""
    return np.where(has_consequent, 1.0, np.where(has_antecedent, 0.0, 0.5))


def typicality(rule_intensity: ArrayLike, values: ArrayLike) -> Floats:
    """`values` has the individuals on its last axis, and `rule_intensity` one number for each rule before it."""
    distance = np.abs(np.asarray(rule_intensity, dtype=np.float64)[..., None] - np.asarray(values))
    furthest = distance.max(axis=-1, keepdims=True)
    return 1 - distance / np.where(furthest > 0, furthest, 1)


def contribution(values: ArrayLike) -> Floats:
    """Each individual's part in a set of rules. `values` has one row a rule."""
    return 1 - np.sqrt(np.mean((1 - np.atleast_2d(values)) ** 2, axis=0))


def _expected_counterexamples(n: Floats, a: Floats, b: Floats) -> Floats:
    return a * (n - b) / n


def _intensity_of_index(index: Floats) -> Floats:
    return np.where(np.isnan(index), 0.0, special.ndtr(-index))


def _doubt(share: Floats) -> Floats:
    """Binary entropy below one half, and 1 from there on."""
    return np.where(share < 0.5, np.minimum((special.entr(share) + special.entr(1 - share)) / np.log(2), 1), 1.0)


def _log_choose(n: Floats, k: Floats) -> Floats:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def _hypergeometric_tail(n: Floats, a: Floats, b: Floats, c: Floats) -> Floats:
    """P(X ≥ c), for c above the mean."""
    first = np.where(
        c <= np.minimum(a, b), np.exp(_log_choose(b, c) + _log_choose(n - b, a - c) - _log_choose(n, a)), 0
    )
    total = first.flatten()
    live = np.flatnonzero(total > 0)
    term, a_only, b_only, both, neither = (x.ravel()[live] for x in (first, a - c, b - c, c, n - a - b + c))
    step = 0
    while live.size:
        added = np.zeros(live.size)
        for _ in range(8):
            term = term * ((a_only - step) * (b_only - step) / ((both + (step + 1)) * (neither + (step + 1))))
            added += term
            step += 1
        total[live] += added
        going = term > total[live] * 1e-15
        live = live[going]
        term, a_only, b_only, both, neither = (x[going] for x in (term, a_only, b_only, both, neither))
    return total.reshape(first.shape)
