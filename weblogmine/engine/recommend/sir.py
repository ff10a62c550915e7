"""The statistical implicative recommender: a rule is worth its confidence × its intensity, or its cohesion."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.patterns.measures import cohesion_of_intensity, graded_intensity, intensity
from weblogmine.engine.recommend.base import Options
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.rules import BestRule, MinedRules, mine_rules
from weblogmine.engine.recommend.sparse import totals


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
    """Σx, Σx² and Σxy for each rule, where x is the product of the antecedent's ratings and y the consequent's.

    Rules whose antecedents differ only in their first page share a scan of the sessions that hold the other pages.
    """
    sums = np.zeros((3, len(rules.sides)))
    by_page = matrix.T.tocsr()
    stems, stem_of_side = np.unique(rules.antecedents[:, 1:], axis=0, return_inverse=True)
    stem_of_rule = stem_of_side[rules.sides]
    groups = np.split(np.argsort(stem_of_rule), np.cumsum(np.bincount(stem_of_rule))[:-1])
    for stem, group in zip(stems, groups, strict=False):
        sessions, weights = _holding(stem[stem >= 0], by_page)
        held = matrix[sessions]
        firsts, row = np.unique(rules.antecedents[rules.sides[group], 0], return_inverse=True)
        x = held[:, firsts].T.multiply(weights).tocsr()
        sums[:2, group] = np.array(totals(x, axis=1))[:, row]
        sums[2, group] = (x @ held)[row, rules.consequents[group]]
    return sums


def _holding(pages: NDArray[np.int32], by_page: csr_array) -> tuple[NDArray, NDArray]:
    """The sessions that hold all the pages, and the product of their ratings in each."""
    if not len(pages):
        return np.arange(by_page.shape[1]), np.ones(by_page.shape[1], np.float32)
    product = by_page[pages[:1]]
    for page in pages[1:]:
        product = product.multiply(by_page[[page]])
    return product.indices, product.data
