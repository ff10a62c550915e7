"""Hashes that are safe to store: unlike Polars' own, they never change between versions."""

from hashlib import blake2b

import numpy as np
import polars as pl


def stable_hashes(texts: pl.Series, key: bytes = b"") -> pl.Series:
    """One Int64 for each text. It costs a call per row, so pass distinct values."""
    digests = b"".join([blake2b(text.encode(), digest_size=8, key=key).digest() for text in texts.to_list()])
    return pl.Series(texts.name, np.frombuffer(digests, dtype="<i8"))
