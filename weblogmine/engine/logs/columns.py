"""Ways to do slow work on only the values that need it."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import polars as pl

Table = TypeVar("Table", pl.Series, pl.DataFrame)


def on_distinct(texts: pl.Series, convert: Callable[[pl.Series], Table]) -> Table:
    """What `convert` gives for the texts, calling it on each distinct one once."""
    categories = pl.Categories.random()
    coded = texts.cast(pl.Categorical(categories))
    converted = convert(categories.to_series().alias(texts.name))
    return converted.gather(coded.to_physical())


def on_runs(texts: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """As `on_distinct`, but far cheaper where equal texts stand together, as a log's times do."""
    starts = texts.ne_missing(texts.shift())
    if len(texts) < 2 or starts.sum() > 0.7 * len(texts):
        return convert(texts)
    starts = starts.scatter(0, True)
    return convert(texts.filter(starts)).gather(starts.cum_sum() - 1)


def where(texts: pl.Series, chosen: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """The texts, with the chosen ones converted."""
    rows = chosen.arg_true()
    if rows.is_empty():
        return texts
    if len(rows) == len(texts):
        return convert(texts).alias(texts.name)
    return texts.clone().scatter(rows, convert(texts.gather(rows)))


def first_answer(texts: pl.Series, attempts: Iterable[Callable[[pl.Series], pl.Series]]) -> pl.Series:
    """For each text, the first answer that is not null. Later attempts see only the texts still without one."""
    first, *others = attempts
    answers = first(texts)
    for attempt in others:
        rows = (answers.is_null() & texts.is_not_null()).arg_true()
        if rows.is_empty():
            break
        answers = attempt(texts) if len(rows) == len(texts) else answers.scatter(rows, attempt(texts.gather(rows)))
    return answers


def keep(frame: pl.DataFrame, chosen: pl.Series) -> pl.DataFrame:
    """A filter that is free in the usual case, when every row passes."""
    return frame if chosen.all(ignore_nulls=False) else frame.filter(chosen)
