from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array

from weblogmine.engine.explain.art1 import NO_CLUSTER, assign, learn_prototypes

D9 = ["125", "24", "23", "124", "13", "23", "13", "1235", "123"]


def matrix(sessions, pages=10):
    return csr_array(np.array([[page in map(int, s) for page in range(pages)] for s in sessions], dtype=np.float32))


def page_sets(prototypes):
    return [set(np.flatnonzero(row)) for row in prototypes.toarray()]


def test_worked_example():
    prototypes = learn_prototypes(matrix(D9), 0.6)
    assert page_sets(prototypes) == [{1, 2, 5}, {2, 4}, {2, 3}, {1, 3}]
    assert page_sets(learn_prototypes(matrix(D9), 0.6, max_passes=1)) == page_sets(prototypes)
    assert assign(matrix(D9), prototypes, 0.6).tolist() == [0, 1, 2, 1, 3, 2, 3, 0, 2]
    assert assign(matrix(["25", "3", "789", ""]), prototypes, 0.6).tolist() == [0, 2, NO_CLUSTER, NO_CLUSTER]


def by_definition(sessions, vigilance):
    prototypes, before = [], None
    while prototypes != before:
        before = list(prototypes)
        for x in filter(None, sessions):
            ranked = sorted(enumerate(prototypes), key=lambda c: -Fraction(2 * len(x & c[1]), 1 + len(c[1])))
            winner = next((index for index, w in ranked if Fraction(len(x & w), len(x)) >= vigilance), None)
            if winner is None:
                prototypes.append(x)
            else:
                prototypes[winner] = prototypes[winner] & x
    return prototypes


@pytest.mark.parametrize("vigilance", ["0.1", "0.3", "0.6", "1"])
def test_random_sessions_cluster_as_defined(vigilance):
    random = np.random.default_rng(1)
    sessions = [set(random.choice(15, random.integers(0, 11), replace=False)) for _ in range(80)]
    learnt = learn_prototypes(matrix(sessions, 15), float(vigilance))
    assert page_sets(learnt) == by_definition(sessions, Fraction(vigilance))
