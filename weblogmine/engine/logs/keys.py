"""Hashes that are safe to store: unlike Polars' own, they never change between versions."""

from hashlib import blake2b

import numpy as np
import polars as pl


def stable_hashes(texts: pl.Series, key: bytes = b"") -> pl.Series:
    """One Int64 for each text. It costs a call per row, so pass distinct values."""
    fresh, digests = blake2b(digest_size=8, key=key).copy, []
    for text in texts.cast(pl.Binary).to_list():
        state = fresh()
        state.update(text)
        digests.append(state.digest())
    return pl.Series(texts.name, np.frombuffer(b"".join(digests), dtype="<i8"))
