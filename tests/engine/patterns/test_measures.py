import numpy as np
import pytest
from scipy.stats import hypergeom

from weblogmine.engine.patterns import measures
from weblogmine.engine.patterns.catalogue import CATALOGUE

CASES = np.array([(100, 60, 75, 40), (9, 2, 6, 2), (200, 40, 80, 28)]).T
REFERENCE = {
    "support": (0.4, 2 / 9, 0.14),
    "confidence": (0.666667, 1, 0.7),
    "lift": (0.888889, 1.5, 1.75),
    "leverage": (-0.05, 0.074074, 0.06),
    "phi": (-0.235702, 0.377964, 0.306186),
    "odds_ratio": (0.285714, np.inf, 4.846154),
    "conviction": (0.75, np.inf, 2),
    "cosine": (0.596285, 0.577350, 0.494975),
    "added_value": (-0.083333, 0.333333, 0.3),
    "jaccard": (0.421053, 0.333333, 0.304348),
    "fisher_p": (0.996333, 0.416667, 1.85058e-5),
    "implication_index": (1.290994, -0.816497, -2.449490),
    "intensity": (0.082971, 0.486583, 0.994598),
    "normal_intensity": (0.098353, 0.792892, 0.992847),
    "inclusion": (0, 1, 0.646048),
    "entropic_intensity": (0, 0.697555, 0.801597),
    "cohesion": (0, 0, 0.998825),
}


@pytest.mark.parametrize("name", measures.MEASURES)
def test_reference_values(name):
    assert measures.MEASURES[name](*CASES) == pytest.approx(REFERENCE[name], rel=1e-5)
    assert measures.MEASURES[name](*CASES[:, 2]) == pytest.approx(REFERENCE[name][2], rel=1e-5)


def test_every_measure_is_explained():
    assert set(CATALOGUE) == {*measures.MEASURES, "adjusted_lift", "p_value"}


@pytest.mark.parametrize("n", [3, 40, 5000, 200_000])
def test_fisher_equals_scipy(n):
    random = np.random.default_rng(n)
    a, b = random.integers(1, n + 1, (2, 150))
    c = np.clip(random.hypergeometric(b, n - b, a) + random.integers(-9, 30, 150), a + b - n, np.minimum(a, b)).clip(0)
    assert measures.fisher_p(n, a, b, c) == pytest.approx(hypergeom.sf(c - 1, n, b, a), rel=1e-7)


def test_a_consequent_in_every_session_gives_nulls_and_zeros():
    row = measures.measure_table(10, 4, 10, 4).row(0, named=True)
    undefined = {name for name, value in row.items() if value is None}
    assert undefined == {"phi", "odds_ratio", "conviction", "implication_index"}
    assert row["intensity"] == row["normal_intensity"] == row["inclusion"] == row["cohesion"] == 0


def test_saturated_intensity_is_told_apart_by_other_measures():
    counts = np.array([1000, 500, 500, 255])
    assert measures.intensity(*counts) == pytest.approx(0.608299, abs=1e-6)
    assert measures.intensity(*counts * 1000) == 1
    assert measures.implication_index(*counts * 1000) == pytest.approx(-10)
    assert measures.entropic_intensity(*counts * 1000) == pytest.approx(0.154989, abs=1e-6)


def test_graded_values():
    x, y = np.array([1, 0.5, 0.75, 0]), np.array([1, 0.75, 0.5, 0.25])
    sums = (4, x.sum(), y.sum(), x @ y)
    assert measures.confidence(*sums) == pytest.approx(0.777778, abs=1e-6)
    assert measures.graded_implication_index(*sums, x @ x, y @ y) == pytest.approx(-0.545921, abs=1e-6)
    assert measures.graded_intensity(*sums, x @ x, y @ y) == pytest.approx(0.707440, abs=1e-6)


def test_typicality_and_contribution():
    values = measures.individual_value([True, False, True], [True, False, False])
    assert values.tolist() == [1, 0.5, 0]
    typical = measures.typicality(measures.intensity(*CASES[:, 2]), values)
    assert typical == pytest.approx([0.994568, 0.502716, 0], abs=1e-6)
    assert measures.typicality(1.0, [1.0, 1.0]).tolist() == [1, 1]
    assert measures.contribution(values) == pytest.approx(values)
    assert measures.contribution([[1.0], [0.0]]) == pytest.approx([1 - 0.5**0.5])
