"""Rules with one page on the right, and the choice of the best that a visitor's pages satisfy."""

from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.recommend.base import Options, Recommender, Scores
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.sparse import rows_of

if TYPE_CHECKING:
    from weblogmine.engine.patterns.itemsets import Itemsets

MAX_ITEMSETS = 500_000


@dataclass(frozen=True, eq=False)
class MinedRules:
    """Rule r is antecedents[sides[r]] → consequents[r], and holds in counts[r] sessions."""

    antecedents: NDArray[np.int32]  # one row a distinct set of pages, padded on the right with -1
    antecedent_counts: NDArray[np.int64]
    sides: NDArray[np.int64]
    consequents: NDArray[np.int32]
    counts: NDArray[np.int64]

    @property
    def confidences(self) -> NDArray[np.float64]:
        return self.counts / self.antecedent_counts[self.sides]


def mine_rules(train: Histories, options: Options) -> MinedRules:
    itemsets = _itemsets(train, options)
    rows, columns = np.nonzero((itemsets.items >= 0) & (itemsets.lengths > 1)[:, None])
    others = np.arange(options.max_length) != columns[:, None]
    left = np.full((len(rows), options.max_length), -1, dtype=np.int32)
    left[:, :-1] = itemsets.items[rows][others].reshape(-1, options.max_length - 1)
    sides = _find(left, itemsets.items, train.page_count)
    floor = options.min_confidence
    confident = itemsets.counts[rows] * floor.denominator >= itemsets.counts[sides] * floor.numerator
    used, sides = np.unique(sides[confident], return_inverse=True)
    rows, columns = rows[confident], columns[confident]
    antecedents = itemsets.items[used, :-1]
    return MinedRules(antecedents, itemsets.counts[used], sides, itemsets.items[rows, columns], itemsets.counts[rows])


def sessions_per_rule(train: Histories, options: Options) -> int:
    """By default a rule needs 1% of a small site's sessions, and 10 of a larger one's."""
    return options.min_count or max(2, min(ceil(len(train) / 100), 10), len(train) // 50_000)


def _itemsets(train: Histories, options: Options) -> "Itemsets":
    """The minimum count doubles for as long as it gives too many."""
    from weblogmine.engine.patterns.itemsets import TooManyPatterns, frequent_itemsets  # loads Numba

    count = sessions_per_rule(train, options)
    try:
        return frequent_itemsets(train.bounds, train.pages, count, options.max_length, MAX_ITEMSETS)
    except TooManyPatterns:
        return _itemsets(train, replace(options, min_count=2 * count))


def _find(wanted: NDArray[np.int32], rows: NDArray[np.int32], page_count: int) -> NDArray[np.int64]:
    """The place in `rows` of each wanted row."""
    shape = (page_count + 1,) * rows.shape[1]
    keys = np.ravel_multi_index(tuple(rows.T + 1), shape)
    order = np.argsort(keys)
    return order[np.searchsorted(keys[order], np.ravel_multi_index(tuple(wanted.T + 1), shape))]


@dataclass(frozen=True, eq=False)
class BestRule(Recommender):
    """A page scores the highest value among the rules that apply and lead to it."""

    needs: csr_array  # pages × antecedents, holding ones
    sizes: NDArray[np.int64]  # pages in each antecedent
    values: csr_array  # antecedents × consequents

    @classmethod
    def of(cls, rules: MinedRules, values: NDArray, page_count: int) -> Self:
        sides, columns = np.nonzero(rules.antecedents >= 0)
        count = len(rules.antecedents)
        needs = csr_array(
            (np.ones(len(sides), np.float32), (rules.antecedents[sides, columns], sides)), (page_count, count)
        )
        table = csr_array((values.astype(np.float32), (rules.sides, rules.consequents)), (count, page_count))
        return cls(needs, np.bincount(sides, minlength=count), table)

    def score(self, known: Histories) -> Scores:
        held = known.seen @ self.needs
        whole = held.data == self.sizes[held.indices]
        applying = self.values[held.indices[whole]]
        scores = np.zeros(len(known) * known.page_count, dtype=np.float32)
        visitors = rows_of(held)[whole][rows_of(applying)]
        np.maximum.at(scores, visitors * known.page_count + applying.indices, applying.data)
        return scores.reshape(len(known), known.page_count)
