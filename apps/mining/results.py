"""A run's results as frames. They never change once stored."""

import polars as pl

from apps.mining.models import Comparison, Run
from apps.sites.storage import read_frame

ITEMSETS_FILE = "itemsets.parquet"
RULES_FILE = "rules.parquet"


def itemsets_frame(run: Run) -> pl.DataFrame:
    """pages, count, support, closed and maximal; shortest first, then by name."""
    return read_frame(run.path(ITEMSETS_FILE))


def rules_frame(run: Run) -> pl.DataFrame:
    """The fields of Rule and every measure, with each side as a sorted list; trusted rules first."""
    return read_frame(run.path(RULES_FILE))


def changes_frame(comparison: Comparison) -> pl.DataFrame:
    """kind (new, gone, stronger or weaker), antecedent, consequent and p_value; surest first.

    Also count, antecedent_count and confidence, each with the prefixes before_ and after_.
    """
    return read_frame(comparison.path)
