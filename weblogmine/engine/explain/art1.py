"""ART1 (Carpenter and Grossberg): clusters of page sets, each known by the pages that all its members share."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

NO_CLUSTER = -1
MAX_PASSES = 20

_NOBODY = np.empty(0, dtype=np.int64)


def learn_prototypes(sessions: csr_array, vigilance: float, max_passes: int = MAX_PASSES) -> csr_array:
    """One row a cluster, oldest first. Sessions are rows of ones, and their order matters."""
    network = _Network(vigilance)
    page_sets = [frozenset(sessions.indices[start:end].tolist()) for start, end in pairwise(sessions.indptr)]
    for _ in range(max_passes):
        changes = sum(network.learn(pages) for pages in page_sets if pages)
        if not changes:
            break
    pages = np.array([page for prototype in network.prototypes for page in sorted(prototype)], dtype=np.int32)
    bounds = np.cumsum([0, *map(len, network.prototypes)])
    return csr_array((np.ones(len(pages), np.float32), pages, bounds), shape=(len(bounds) - 1, sessions.shape[1]))


def assign(sessions: csr_array, prototypes: csr_array, vigilance: float) -> NDArray[np.int64]:
    """Each session's cluster, or NO_CLUSTER, without learning."""
    clusters = np.full(sessions.shape[0], NO_CLUSTER)
    shared = (sessions @ prototypes.T).tocoo()
    passing = _passes(shared.data, np.diff(sessions.indptr)[shared.row], vigilance)
    rows, options = shared.row[passing], shared.col[passing]
    ranked = np.lexsort((options, -_choice(shared.data[passing], np.diff(prototypes.indptr)[options]), rows))
    best = ranked[np.diff(rows[ranked], prepend=-1) > 0]
    clusters[rows[best]] = options[best]
    return clusters


def _choice(shared: NDArray, prototype_sizes: NDArray) -> NDArray[np.float64]:
    """L·|x∩W| / (L − 1 + |W|), with L = 2."""
    return 2 * shared.astype(np.float64) / (1 + prototype_sizes)


def _passes(shared: NDArray, session_sizes: NDArray | int, vigilance: float) -> NDArray[np.bool_]:
    return (shared > 0) & (shared.astype(np.float64) / session_sizes >= vigilance)


class _Network:
    def __init__(self, vigilance: float) -> None:
        self.vigilance = vigilance
        self.prototypes: list[frozenset[int]] = []
        self._sizes = _NOBODY
        self._holders: defaultdict[int, NDArray[np.int64]] = defaultdict(lambda: _NOBODY)

    def learn(self, pages: frozenset[int]) -> bool:
        """Whether a prototype was made or changed."""
        shared = np.bincount(np.concatenate([self._holders[page] for page in pages]))
        options = np.flatnonzero(_passes(shared, len(pages), self.vigilance))
        if not options.size:
            self._create(pages)
            return True
        return self._narrow(options[_choice(shared[options], self._sizes[options]).argmax()], pages)

    def _create(self, pages: frozenset[int]) -> None:
        for page in pages:
            self._holders[page] = np.append(self._holders[page], len(self.prototypes))
        self.prototypes.append(pages)
        self._sizes = np.append(self._sizes, len(pages))

    def _narrow(self, cluster: int, pages: frozenset[int]) -> bool:
        lost = self.prototypes[cluster] - pages
        for page in lost:
            self._holders[page] = self._holders[page][self._holders[page] != cluster]
        self.prototypes[cluster] -= lost
        self._sizes[cluster] -= len(lost)
        return bool(lost)
