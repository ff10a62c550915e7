"""Groups of sessions with a common interest, found by ART1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.explain.art1 import NO_CLUSTER, assign, learn_prototypes
from weblogmine.engine.patterns.measures import phi
from weblogmine.engine.recommend.histories import Histories

VIGILANCE = 0.6
ADMISSION = 0.3  # the vigilance once learning is over: a long session wanders beyond any prototype
SAMPLE_SESSIONS = 4000
MAX_SEGMENTS = 12
MIN_SHARE = 0.01
MIN_LIKENESS = 0.45
_BLOCK_SESSIONS = 20_000


@dataclass(frozen=True, eq=False)
class Segmentation:
    prototypes: csr_array
    segments: NDArray[np.int64]  # of each prototype
    telling: NDArray[np.bool_]  # by page: whether it counts
    vigilance: float

    @classmethod
    def fit(cls, train: Histories, vigilance: float | None = None) -> Self:
        """Given a vigilance, each ART1 cluster is a segment.

        On real sessions those run to hundreds, so by default alike ones are joined, and the largest few are kept.
        """
        if vigilance is not None:
            prototypes = learn_prototypes(train.seen, vigilance)
            return cls(prototypes, np.arange(prototypes.shape[0]), np.ones(train.page_count, bool), vigilance)
        telling = _telling_pages(train)
        sample = _sample(train.keep(telling[train.pages]))
        prototypes = learn_prototypes(sample.seen, VIGILANCE)
        clusters = assign(sample.seen, prototypes, VIGILANCE)
        used = np.unique(clusters[clusters != NO_CLUSTER])
        segments = _join_alike(_membership(clusters, prototypes.shape[0])[used], sample)
        kept = segments != NO_CLUSTER
        return cls(prototypes[used[kept]], segments[kept], telling, ADMISSION)

    @property
    def count(self) -> int:
        return int(self.segments.max(initial=NO_CLUSTER)) + 1

    def assign(self, histories: Histories) -> NDArray[np.int64]:
        """Each history's segment, or NO_CLUSTER."""
        blocks = histories.keep(self.telling[histories.pages]).blocks(_BLOCK_SESSIONS)
        clusters = np.concatenate([assign(block.seen, self.prototypes, self.vigilance) for block in blocks])
        return np.append(self.segments, NO_CLUSTER)[clusters]


def _membership(groups: NDArray[np.int64], count: int) -> csr_array:
    """Groups × members, holding ones."""
    members = np.flatnonzero(groups != NO_CLUSTER)
    return csr_array((np.ones(len(members), np.float32), (groups[members], members)), shape=(count, len(groups)))


def _telling_pages(train: Histories) -> NDArray[np.bool_]:
    """A page in most sessions, such as the home page, is shared by every cluster, unless another goes with it."""
    counts = train.page_counts
    telling = counts * 2 <= len(train)
    for page in np.flatnonzero(~telling):
        together = train.seen.T @ train.seen[:, [page]].toarray().ravel()
        telling[page] = (np.abs(np.delete(phi(len(train), counts[page], counts, together), page)) > 0.6).any()
    return telling


def _sample(train: Histories) -> Histories:
    """A single page shows no pattern, and would wear every prototype down to itself."""
    rows = np.flatnonzero(train.lengths > 1)
    return train.take(rows[:: 1 + len(rows) // SAMPLE_SESSIONS])


def _join_alike(members: csr_array, sample: Histories) -> NDArray[np.int64]:
    """The segment of each cluster, numbered by size. Largest first, a cluster joins the group most like it."""
    # Section pages lie on the way to everything, so rare pages count for more.
    rarity = np.log((len(sample) + 1) / (sample.page_counts + 0.5))
    sizes, profiles = members.sum(axis=1), members @ sample.weighted(rarity[sample.pages])
    dots = (profiles @ profiles.T).toarray()
    groups, squares = np.zeros(len(sizes), np.int64), np.zeros(len(sizes))
    order = np.argsort(-sizes, kind="stable")
    for rank, cluster in enumerate(order):
        shared = np.bincount(groups[order[:rank]], dots[cluster, order[:rank]], len(sizes))
        likeness = shared / np.sqrt(np.maximum(squares, 1) * dots[cluster, cluster])
        groups[cluster] = group = likeness.argmax() if likeness.max() >= MIN_LIKENESS else rank
        squares[group] += 2 * shared[group] + dots[cluster, cluster]
    totals = np.bincount(groups, sizes)
    kept = np.argsort(-totals, kind="stable")[:MAX_SEGMENTS]
    kept = kept[totals[kept] >= max(MIN_SHARE * len(sample), 2)]
    numbers = np.full(len(totals), NO_CLUSTER)
    numbers[kept] = np.arange(len(kept))
    return numbers[groups]
