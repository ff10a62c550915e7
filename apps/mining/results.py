"""A run's results as frames. They never change once stored."""

import polars as pl

from apps.mining.models import Comparison, Run
from apps.sites.storage import read_frame, scan_frames
from weblogmine.engine.patterns.catalogue import CATALOGUE
from weblogmine.engine.patterns.columns import pages_column

ITEMSETS_FILE = "itemsets.parquet"
RULES_FILE = "rules.parquet"


def itemsets_frame(run: Run) -> pl.DataFrame:
    """pages, count, support, closed and maximal; shortest first, then by name."""
    return read_frame(run.path(ITEMSETS_FILE))


def rules_frame(run: Run) -> pl.DataFrame:
    """The fields of Rule and every measure, with each side as a sorted list; trusted rules first."""
    return scan_rules(run).with_columns(map(pages_column, ("antecedent", "consequent"))).collect()


def scan_rules(run: Run) -> pl.LazyFrame:
    """The same with each side as lines, which load three times as fast."""
    rules = scan_frames(run.path(RULES_FILE))
    # A measure that was added after the run was stored is undefined for it.
    stored = rules.collect_schema()
    return rules.with_columns(pl.lit(None, pl.Float64).alias(name) for name in CATALOGUE if name not in stored)


def changes_frame(comparison: Comparison) -> pl.DataFrame:
    """kind (new, gone, stronger or weaker), antecedent, consequent and p_value; surest first.

    Also count, antecedent_count and confidence, each with the prefixes before_ and after_.
    """
    return read_frame(comparison.path)
