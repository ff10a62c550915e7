"""Operations on sparse rows that several models share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from weblogmine.engine.recommend.base import largest
from weblogmine.engine.recommend.histories import bounds_of

# From the row, the column and the sum of products of each pair of pages that ever meet.
PairValue = Callable[[NDArray, NDArray, NDArray], NDArray]

_BLOCK_PAGES = 256


def rows_of(matrix: csr_array) -> NDArray[np.int64]:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def with_values(matrix: csr_array, values: NDArray) -> csr_array:
    return csr_array((values.astype(np.float32), matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)


def ones_like(matrix: csr_array) -> csr_array:
    return with_values(matrix, np.ones_like(matrix.data))


def keep_largest(matrix: csr_array, count: int, by: NDArray | None = None) -> csr_array:
    """At most `count` values of each row: the largest, or those with the largest `by`."""
    keys = matrix.data if by is None else by
    lengths = np.diff(matrix.indptr)
    kept = np.repeat(lengths <= count, lengths)
    for row in np.flatnonzero(lengths > count).tolist():
        span = slice(*matrix.indptr[row : row + 2].tolist())
        kept[span][largest(keys[span], matrix.indices[span], count)] = True
    bounds = bounds_of(np.minimum(lengths, count)).astype(np.int32)
    return csr_array((matrix.data[kept], matrix.indices[kept], bounds), shape=matrix.shape)


def nearest_pages(matrix: csr_array, value: PairValue, count: int) -> csr_array:
    """Pages × pages: for each row, the `count` other pages of greatest value. `matrix` is histories × pages."""
    by_page, blocks = matrix.T.tocsr(), []
    for start in range(0, matrix.shape[1], _BLOCK_PAGES):
        together = by_page[start : start + _BLOCK_PAGES] @ matrix
        rows, columns = rows_of(together) + start, together.indices
        block = with_values(together, np.where(rows == columns, 0, value(rows, columns, together.data)))
        block.eliminate_zeros()
        blocks.append(keep_largest(block, count))
    return vstack(blocks, format="csr")


def totals(matrix: csr_array, axis: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The sums of the values, and of their squares."""
    exact = matrix.astype(np.float64)
    return exact.sum(axis=axis), exact.power(2).sum(axis=axis)
