"""The user implicative recommender: the nearest sessions are those that the visitor's most strongly implies.

Pages play the part of individuals, so n is the size of the catalogue.
"""

from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.patterns.measures import graded_intensity, individual_value, intensity, typicality
from weblogmine.engine.recommend.base import Scores, scaled_to_one
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.near_visitors import NearVisitors
from weblogmine.engine.recommend.sparse import keep_largest, rows_of, totals, with_values

# Of a page that both have, one that only the visitor has, and one that neither has.
_PAGE_VALUES = individual_value([True, True, False], [True, False, False])


class Uir(NearVisitors):
    def score(self, known: Histories) -> Scores:
        return scaled_to_one(super().score(known))

    def neighbours(self, known: Histories) -> csr_array:
        """Visitors × peers: the intensity of visitor → peer, for the nearest."""
        return keep_largest(self._graded(known) if known.rated else self._binary(known), self.count)

    def votes(self, known: Histories) -> csr_array:
        """The typicality of a page that the neighbour has; no other page gets its vote."""
        near = self.neighbours(known)
        rows = rows_of(near)
        shared = self.peers[near.indices].astype(bool).multiply(known.seen[rows]).sum(axis=1)
        only_visitors = known.lengths[rows] - shared
        nobodys = known.page_count - only_visitors - self.peer_lengths[near.indices]
        occurs = np.column_stack((np.ones(near.nnz), only_visitors, nobodys))
        values = np.where(occurs, _PAGE_VALUES, _PAGE_VALUES[0])
        return with_values(near, typicality(near.data, values)[:, 0])

    def _binary(self, known: Histories) -> csr_array:
        shared = known.seen @ self.holders
        longest = self.peer_lengths.max(initial=0)
        for row, length in enumerate(known.lengths):
            span = slice(shared.indptr[row], shared.indptr[row + 1])
            table = _intensities(known.page_count, length, longest)
            shared.data[span] = table[self.peer_lengths[shared.indices[span]], shared.data[span].astype(np.int32)]
        return shared

    def _graded(self, known: Histories) -> csr_array:
        products = known.matrix @ self._ratings_by_page
        a, a_squares = (total[rows_of(products)] for total in totals(known.matrix, axis=1))
        b, b_squares = (total[products.indices] for total in self._peer_totals)
        return with_values(products, graded_intensity(known.page_count, a, b, products.data, a_squares, b_squares))

    @cached_property
    def _ratings_by_page(self) -> csr_array:
        return self.peers.T.tocsr()

    @cached_property
    def _peer_totals(self) -> tuple[NDArray, NDArray]:
        return totals(self.peers, axis=1)


@lru_cache(maxsize=64)
def _intensities(pages: int, known: int, longest: int) -> NDArray[np.float64]:
    """By the peer's length and the pages shared: far fewer cases than there are peers."""
    return intensity(pages, known, np.arange(longest + 1)[:, None], np.arange(known + 1))
