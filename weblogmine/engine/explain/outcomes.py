"""What explains one column of a user's table."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from weblogmine.engine.errors import InputError
from weblogmine.engine.explain.cases import Cases
from weblogmine.engine.explain.discretise import discretise_input, discretise_outcome
from weblogmine.engine.explain.explanation import Explanation, explain
from weblogmine.engine.tables import find_column


@dataclass(frozen=True)
class TableReport:
    rows: int
    without_outcome: int
    # Why each column that could not be used was left out.
    left_out: list[str]
    explanation: Explanation


def explain_column(
    table: pl.DataFrame, outcome: str, *, ignored: Collection[str] = (), dominance: Fraction | None = None
) -> TableReport:
    cases, left_out = table_cases(table, outcome, ignored)
    explanation = explain(cases, np.arange(len(cases)), dominance)
    return TableReport(table.height, table.height - len(cases), left_out, explanation)


def table_cases(table: pl.DataFrame, outcome: str, ignored: Collection[str] = ()) -> tuple[Cases, list[str]]:
    name = find_column(table, outcome)
    if name is None:
        raise InputError(f'The table has no column "{outcome}".')
    known = table.filter(table[name].is_not_null())
    if known.is_empty():
        raise InputError(f'Column "{name}" is empty. Choose another outcome.')
    classes, outcomes = discretise_outcome(known[name])
    inputs, left_out = [], []
    for column in known:
        if column.name != name and column.name not in ignored:
            try:
                inputs.append(discretise_input(column))
            except InputError as reason:
                left_out.append(str(reason))
    if not inputs:
        raise InputError(" ".join([f'No column is left to explain "{name}" with.', *left_out[:5]]))
    attributes, codes = zip(*inputs, strict=True)
    return Cases(attributes, csr_array(np.column_stack(codes)), classes.phrases, outcomes, outcomes * 0), left_out
