"""Columns of a user's table as discrete attributes."""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.errors import InputError
from weblogmine.engine.explain.cases import Attribute
from weblogmine.engine.numerals import is_number, without_blanks
from weblogmine.engine.tables import require_numbers

MAX_VALUES = 12

Discrete = tuple[Attribute, NDArray[np.int8]]

_DATE = r"^(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[ -]\p{L}{3,9}[ -]\d{2,4}|\p{L}{3,9} \d{1,2}, \d{4})(?:[T ].*)?$"
_DATE_NAME = re.compile(r"(?i)(?:^|[\W_])(?:date|datum|timestamp)$")
_KEY_NAME = re.compile(r"(?i:(?:^|[\W_])id$)|[a-z]I[Dd]$")
_SERIAL_NAME = re.compile(r"(?i)(?:^|[\W_])(?:order|invoice|row|index|no|nr|number)\.?$|#")


def levels(values: NDArray[np.float64]) -> NDArray[np.int8]:
    """0 for zero, 1 below the mean, 2 from the mean up, and 3 for no value. The mean includes the zeros."""
    return np.select([np.isnan(values), values == 0, _reaches_mean(values)], [3, 0, 2], 1).astype(np.int8)


def discretise_input(column: pl.Series) -> Discrete:
    """Raises an InputError that says why, if the column can explain nothing."""
    if column.n_unique() < 2:
        raise InputError(f'Column "{column.name}" is the same in every row.')
    if _holds_dates(column):
        raise InputError(f'Column "{column.name}" holds dates.')
    if _holds_keys(column):
        raise InputError(f'Column "{column.name}" names its rows instead of describing them.')
    if not _means_numbers(column):
        return _by_label(column)
    values = require_numbers(column).to_numpy()
    mean = _figure(np.nanmean(values))
    below = f"is below {mean}" + (" but not 0" if (values == 0).any() and np.nanmean(values) > 0 else "")
    return _by_level(column.name, values, levels(values), ["is 0", below, f"is {mean} or more", "is empty"])


def discretise_outcome(column: pl.Series) -> Discrete:
    """Numbers are split at their mean. The column has no nulls."""
    if _means_numbers(column):
        values = require_numbers(column).to_numpy()
        mean, codes = _figure(values.mean()), _reaches_mean(values).astype(np.int8)
        attribute, codes = _by_level(column.name, values, codes, [f"is below {mean}", f"is {mean} or more"])
    elif _label_keys(column).n_unique() > MAX_VALUES:
        raise InputError(f'Column "{column.name}" has more than {MAX_VALUES} different texts. Choose another outcome.')
    else:
        attribute, codes = _by_label(column)
    if len(attribute.phrases) < 2:
        raise InputError(f'Column "{column.name}" is the same in every row. Choose another outcome.')
    return attribute, codes


def _reaches_mean(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    # In floating point, the mean of 0.1, 0.2 and 0.3 is above 0.2.
    return values >= np.nanmean(values) - 1e-13 * np.nanmean(np.abs(values))


def _figure(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:.3g}"


def _by_level(name: str, values: NDArray[np.float64], codes: NDArray[np.int8], phrases: list[str]) -> Discrete:
    used, places = np.unique(codes, return_inverse=True)
    said = []
    for place, code in enumerate(used):
        members = values[places == place]
        said.append(f"{name} is {_figure(members[0])}" if np.ptp(members) == 0 else f"{name} {phrases[code]}")
    return Attribute(name, tuple(said)), places.astype(np.int8)


def _label_keys(column: pl.Series) -> pl.Series:
    """North, NORTH and "North." are one label."""
    return column.cast(pl.String).str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".").fill_null("")


def _by_label(column: pl.Series) -> Discrete:
    """The commonest labels keep a code each, and the rest share one."""
    rows = pl.DataFrame({"key": _label_keys(column), "text": column.cast(pl.String).fill_null("empty")})
    labels = rows.group_by("key").agg(pl.len(), pl.col("text").mode().min()).sort(-pl.col("len").cast(int), "key")
    kept = labels.head(MAX_VALUES).sort("key")
    phrases = [*kept["text"].str.slice(0, 100), *["something else"] * (labels.height > MAX_VALUES)]
    codes = rows["key"].replace_strict(kept["key"], range(kept.height), default=kept.height, return_dtype=pl.Int8)
    return Attribute(column.name, tuple(f"{column.name} is {phrase}" for phrase in phrases)), codes.to_numpy()


def _means_numbers(column: pl.Series) -> bool:
    """Also true of numbers with a slip among them, which must be named and not taken for labels."""
    if column.dtype != pl.String:
        return column.dtype.is_numeric()
    texts = without_blanks(column.drop_nulls().head(1000))
    return len(texts) > 0 and is_number(texts).sum() >= 0.75 * len(texts)


def _holds_dates(column: pl.Series) -> bool:
    if column.dtype == pl.String:
        return bool(column.drop_nulls().head(1000).str.contains(_DATE).all())
    return bool(_DATE_NAME.search(column.name))


def _holds_keys(column: pl.Series) -> bool:
    distinct = column.n_unique()
    if not column.dtype.is_integer():
        return distinct > max(MAX_VALUES, len(column) / 2) and not _means_numbers(column)
    if distinct == len(column) > 2 and (_SERIAL_NAME.search(column.name) or (column.diff() == 1).all()):
        return True
    return distinct > MAX_VALUES and bool(_KEY_NAME.search(column.name))
