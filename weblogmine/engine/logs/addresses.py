from collections.abc import Sequence

import polars as pl

from weblogmine.engine.logs.names import grouped, page_names, split_addresses, tidy_paths
from weblogmine.engine.logs.settings import CleaningSettings


def names_of(addresses: Sequence[str], settings: CleaningSettings) -> list[str]:
    """What addresses that someone typed or sent would be called, had they been in a log."""
    _, paths, queries = split_addresses(pl.Series(addresses))
    names = page_names(tidy_paths(paths, ignore_case=False), queries, settings, ignore_case=False)
    return names.to_frame().select(grouped(pl.col("page"), settings.page_groups)).to_series().to_list()
