"""The statistical implicative recommender: a rule is worth its confidence × its intensity, or its cohesion."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.patterns.measures import cohesion_of_intensity, graded_intensity, intensity
from weblogmine.engine.recommend.base import Options
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.rules import BestRule, MinedRules, mine_rules
from weblogmine.engine.recommend.sparse import rows_of, totals

_BLOCK_ENTRIES = 500_000


class Sir(BestRule):
    """Mines the rules, then scans the sessions again to measure them."""

    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        rules = mine_rules(train, options)
        strength = cls.intensities(rules, train)
        if options.measure == "cohesion":
            strength = cohesion_of_intensity(strength)
        values = np.where(strength >= options.min_measure, rules.confidences * strength, 0)
        return cls.of(rules, values, train.page_count)

    @staticmethod
    def intensities(rules: MinedRules, train: Histories) -> NDArray[np.float64]:
        a, a_squares, c = _rescan(rules, train.matrix)
        b, b_squares = (total[rules.consequents] for total in totals(train.matrix, axis=0))
        if train.rated:
            return graded_intensity(len(train), a, b, c, a_squares, b_squares)
        return intensity(len(train), a, b, c)


class ImprovedSir(Sir):
    """The same model, built from the counts that mining gave. Ratings are not among those, and still need the scan."""

    @staticmethod
    def intensities(rules: MinedRules, train: Histories) -> NDArray[np.float64]:
        if train.rated:
            return Sir.intensities(rules, train)
        a, b = rules.antecedent_counts[rules.sides], train.page_counts[rules.consequents]
        return intensity(len(train), a, b, rules.counts)


def _rescan(rules: MinedRules, matrix: csr_array) -> NDArray[np.float64]:
    """Σx, Σx² and Σxy for each rule, where x is the product of the antecedent's ratings and y the consequent's."""
    sums = np.zeros((3, len(rules.sides)))
    by_page, matrix = matrix.T.tocsr(), matrix.sorted_indices()
    # The padding of antecedents, -1, finds the last entry and so sorts last.
    sessions = np.append(np.diff(by_page.indptr), matrix.shape[0] + 1)
    sides = np.take_along_axis(rules.antecedents, sessions[rules.antecedents].argsort(axis=1), axis=1)
    blocks = np.cumsum(sessions[sides[:, 0]]) // _BLOCK_ENTRIES
    for block, first, count in zip(*np.unique(blocks, return_index=True, return_counts=True), strict=True):
        x = _products(sides[first : first + count], by_page, matrix)
        own = np.flatnonzero(blocks[rules.sides] == block)
        rows = rules.sides[own] - first
        sums[:2, own] = np.array(totals(x, axis=1))[:, rows]
        sums[2, own] = (x @ matrix).sorted_indices()[rows, rules.consequents[own]]
    return sums


def _products(sides: NDArray[np.int32], by_page: csr_array, matrix: csr_array) -> csr_array:
    """Antecedents × sessions: the product of the ratings. Only sessions with the first, rarest page are looked at."""
    products = by_page[sides[:, 0]]
    for column in sides.T[1:]:
        pages = column[rows_of(products)]
        if len(entries := np.flatnonzero(pages >= 0)):
            products.data[entries] *= matrix[products.indices[entries], pages[entries]]
    products.eliminate_zeros()
    return products
