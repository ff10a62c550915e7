"""The sections of a site, read from its pages' addresses."""

import polars as pl

MAX_DEPTH = 4
# A section with more than this share of the pages, and this many, says too little and is split into its folders.
CROWDED_SHARE = 0.3
CROWDED_PAGES = 20


def sections_of(names: pl.Series) -> pl.Series:
    """Each page's section, such as /shop/. It includes /shop itself; other pages in no folder are in /."""
    paths = names.str.extract(r"^([^?]*)")
    folders = pl.concat([_folders(paths, depth) for depth in range(1, MAX_DEPTH + 1)]).unique()
    paths = (paths + "/").zip_with((paths + "/").is_in(folders.implode()), paths)
    sections = _folders(paths, 1)
    most = max(CROWDED_SHARE * len(names), CROWDED_PAGES)
    for depth in range(2, MAX_DEPTH + 1):
        crowded = sections.to_frame("section").select(pl.len().over("section") > most)
        sections = _folders(paths, depth).zip_with(crowded.to_series(), sections)
    return sections.alias("section")


def _folders(paths: pl.Series, depth: int) -> pl.Series:
    return paths.str.extract(f"^([^/]*/(?:[^/]+/){{0,{depth}}})").fill_null("/")
