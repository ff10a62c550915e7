"""What the user-based models share: past sessions that overlap the visitor's vote for their pages."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from weblogmine.engine.recommend.base import Options, Recommender, Scores, ratio
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.sparse import ones_like

# Every answer searches them all, so only the latest sessions are kept.
MAX_PEERS = 100_000


@dataclass(frozen=True, eq=False)
class NearVisitors(Recommender):
    peers: csr_array  # past sessions × pages, holding ratings
    count: int

    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        # A session of one page would be the nearest to anyone who has seen it, and has nothing to offer them.
        return cls(train.latest(MAX_PEERS, min_length=2).matrix, options.near_visitors)

    @abstractmethod
    def votes(self, known: Histories) -> csr_array:
        """Visitors × peers: the weight of each of the nearest."""

    def score(self, known: Histories) -> Scores:
        return (self.votes(known) @ self.peers).toarray()

    def predict(self, known: Histories) -> Scores:
        votes = self.votes(known)
        return ratio((votes @ self.peers).toarray(), (votes @ ones_like(self.peers)).toarray(), np.nan)

    @cached_property
    def holders(self) -> csr_array:
        """Pages × peers, holding ones."""
        return ones_like(self.peers).T.tocsr()

    @cached_property
    def peer_lengths(self) -> np.ndarray:
        return np.diff(self.peers.indptr)
