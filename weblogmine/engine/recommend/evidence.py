"""The evidence that the blend weighs: many views of how a visitor's pages speak for each other page."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.recommend.ar import Ar
from weblogmine.engine.recommend.base import Options, Scores, ratio
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.near_visitors import MAX_PEERS
from weblogmine.engine.recommend.sparse import keep_largest, nearest_pages, rows_of, with_values

KEPT_PAIRS = 200
NEAR_PEERS = 400
REACH = 5  # how many pages ahead the order still counts
PRIOR_SESSIONS = 5  # a page seen this rarely says as much as nothing does


@dataclass(frozen=True, eq=False)
class Evidence:
    shares: NDArray[np.float32]  # of sessions, by page
    together: csr_array  # the share of a page's sessions that hold the other
    next_pages: csr_array  # ... that hold the other as the very next page
    later_pages: csr_array  # ... that hold it soon after; nearer counts more
    earlier_pages: csr_array
    peers: csr_array
    rules: Ar

    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        train = train.take(np.flatnonzero(train.lengths > 1))
        counts = train.page_counts + PRIOR_SESSIONS
        steps = [_steps(train, gap) for gap in range(1, REACH + 1)]
        later = sum((step / gap for gap, step in enumerate(steps[1:], 2)), steps[0])
        return cls(
            ((train.page_counts + 1) / (len(train) + 1)).astype(np.float32),
            nearest_pages(train.seen, lambda page, _, both: both / counts[page], KEPT_PAIRS),
            _as_shares(steps[0], counts),
            _as_shares(later, counts),
            _as_shares(later.T.tocsr(), counts),
            train.latest(MAX_PEERS).seen,
            Ar.fit(train, replace(options, min_confidence=Fraction(1, 50))),
        )

    def views(self, known: Histories) -> list[Scores]:
        """Each is visitors × pages, and reads roughly as a probability."""
        rarity = np.log(2 / self.shares[known.pages])
        alike = _weighed(known, np.ones_like(rarity))
        views = [
            alike @ self.together,
            _weighed(known, rarity**2) @ self.together,
            (alike @ self._root_together).power(4),  # high only where every known page agrees
            *self._peer_votes(_weighed(known, np.sqrt(rarity))),
        ]
        if known.ordered:
            last = known.keep(known.places == known.lengths[known.owners] - 1).seen
            views += [last @ table for table in (self.together, self.next_pages, self.later_pages, self.earlier_pages)]
            views += [alike @ self.later_pages, alike @ self.earlier_pages]
        return [self.rules.score(known), *(view.toarray() for view in views)]

    def _peer_votes(self, asked: csr_array) -> list[csr_array]:
        """A broad vote and one of the closest. Among sessions that match equally well, the latest are chosen."""
        match = asked @ self._holders
        near = keep_largest(match, NEAR_PEERS, by=match.data + 1e-10 * match.indices)
        lengths = self.peers.indptr[near.indices + 1] - self.peers.indptr[near.indices]
        kernels = (near.data**2 / np.sqrt(lengths), near.data**6 / lengths)
        return [_row_shares(with_values(near, votes)) @ self.peers for votes in kernels]

    @cached_property
    def _root_together(self) -> csr_array:
        return self.together.power(0.25)

    @cached_property
    def _holders(self) -> csr_array:
        return self.peers.T.tocsr()


def _steps(train: Histories, gap: int) -> csr_array:
    """How often each page comes `gap` places after each other."""
    ends = np.flatnonzero((train.places >= gap) & train.ordered)
    pairs = (train.pages[ends - gap], train.pages[ends])
    return csr_array((np.ones(len(ends), np.float32), pairs), shape=(train.page_count,) * 2)


def _as_shares(table: csr_array, counts: NDArray[np.int64]) -> csr_array:
    return keep_largest(with_values(table, table.data / counts[rows_of(table)]), KEPT_PAIRS)


def _weighed(known: Histories, weights: NDArray) -> csr_array:
    return known.weighted(weights / np.bincount(known.owners, weights)[known.owners])


def _row_shares(votes: csr_array) -> csr_array:
    return with_values(votes, ratio(votes.data, votes.sum(axis=1)[rows_of(votes)]))
