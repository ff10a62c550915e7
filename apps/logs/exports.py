from collections.abc import Iterator
from typing import Any

import polars as pl

from apps.logs.models import LogFile
from apps.logs.segments import read_sessions
from apps.sites.models import Site


def file_rows(site: Site) -> Iterator[dict[str, Any]]:
    files = site.files.filter(state=LogFile.State.READ)
    for file in files.values("name", "format", "lines", "page_views", "skipped"):
        # PostgreSQL keeps no order among the reasons.
        yield {**file, "skipped": dict(sorted(file["skipped"].items(), key=lambda item: (-item[1], item[0])))}


def session_rows(site: Site) -> Iterator[dict[str, Any]]:
    start = pl.from_epoch("start").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    for digest in list(site.segments.values_list("digest", flat=True)):
        sessions = read_sessions(site, [digest], ["start", "pages", "views", "offsets", "source"])
        yield from sessions.with_columns(start).iter_rows(named=True)
