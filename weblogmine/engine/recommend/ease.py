"""EASE (Steck 2019): a ridge regression of each page on all the others, in closed form."""

from typing import Self

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array, vstack

from weblogmine.engine.recommend.base import Options, largest
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.near_pages import NearPages
from weblogmine.engine.recommend.sparse import keep_largest

# The inverse is dense and takes cubic time, so it covers the most viewed pages, and only its largest weights stay.
MAX_PAGES = 4000
KEPT_WEIGHTS = 300


class Ease(NearPages):
    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        pages = np.sort(largest(train.page_counts, np.arange(train.page_count), MAX_PAGES))
        chosen = train.matrix[:, pages]
        gram = (chosen.T @ chosen).toarray()
        gram[np.diag_indices_from(gram)] += options.ridge
        weights = linalg.inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
        weights /= -weights.diagonal().copy()
        np.fill_diagonal(weights, 0)
        blocks = map(csr_array, np.array_split(weights, 1 + len(pages) // 256))
        kept = vstack([keep_largest(block, KEPT_WEIGHTS, by=np.abs(block.data)) for block in blocks], format="coo")
        return cls(csr_array((kept.data, (pages[kept.row], pages[kept.col])), shape=(train.page_count,) * 2))

    def predict(self, known: Histories) -> None:
        return None
