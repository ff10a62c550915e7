"""User-based collaborative filtering, by the Jaccard similarity of sessions."""

from scipy.sparse import csr_array

from weblogmine.engine.patterns.measures import jaccard
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.near_visitors import NearVisitors
from weblogmine.engine.recommend.sparse import keep_largest, rows_of, with_values


class Ubcf(NearVisitors):
    def votes(self, known: Histories) -> csr_array:
        shared = known.seen @ self.holders
        sizes = known.lengths[rows_of(shared)], self.peer_lengths[shared.indices]
        return keep_largest(with_values(shared, jaccard(known.page_count, *sizes, shared.data)), self.count)
