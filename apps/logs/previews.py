"""What a setting would do, shown before it is saved."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BytesIO
from typing import Any, BinaryIO, cast

import polars as pl
from django.core.files.storage import default_storage

from apps.logs.models import LogFile
from apps.logs.segments import read_sessions
from apps.sites.models import Site
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.names import grouped, matches
from weblogmine.engine.logs.reader import read_log
from weblogmine.engine.logs.records import Records
from weblogmine.engine.logs.unpack import unpack

PREVIEW_SESSIONS = 50_000
PREVIEW_DAYS = 60
EXAMPLES = 4
TRIAL_LINES = 10
TRIAL_BYTES = 2**16
SUGGESTING_FILES = 30


@dataclass(frozen=True)
class Effect:
    action: str
    pattern: str
    pages: int
    views: int
    examples: list[str]


@dataclass
class Trial:
    source: str = ""
    error: str = ""
    requests: list[dict[str, Any]] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def pattern_effects(site: Site, draft: Site) -> list[Effect]:
    """The recently viewed pages that each new exclusion and group of `draft` would catch."""
    pages, page = _recent_pages(site), pl.col("page")
    effects = []
    for action, name in (("Leave out", "excluded_pages"), ("Group", "page_groups")):
        patterns = getattr(draft, name)
        caught = pages.filter(matches(page, patterns)).with_columns(pattern=grouped(page, patterns))
        pages = pages.filter(~matches(page, patterns))
        for pattern in patterns:
            if pattern not in getattr(site, name):
                rows = caught.filter(pattern=pattern)
                examples = rows["page"].head(EXAMPLES).to_list()
                effects.append(Effect(action, pattern, rows.height, int(rows["count"].sum()), examples))
    return effects


def suggested_parameters(site: Site) -> list[str]:
    latest = site.files.filter(state=LogFile.State.READ).order_by("-id")[:SUGGESTING_FILES]
    views: Counter[str] = Counter()
    for found in latest.values_list("summary__details__parameters", flat=True):
        views.update(found)
    return [name for name, _ in views.most_common(12) if name not in site.page_parameters]


def try_format(draft: Site, lines: str) -> Trial:
    """How the first of these lines, or else of the site's latest file, are read with the draft's format."""
    trial = Trial()
    try:
        text = lines.encode() or _first_lines(draft, trial)
        sample = BytesIO(b"\n".join(text.splitlines()[:TRIAL_LINES]) + b"\n")
        for part in read_log(sample, server_format=draft.server_format):
            if isinstance(part, Records):
                trial.requests += [_with_date(row) for row in part.frame.iter_rows(named=True)]
                trial.unread += [line for reason, some in part.samples.items() if reason != "header" for line in some]
    except InputError as error:
        trial.error = str(error)
    return trial


def _with_date(request: dict[str, Any]) -> dict[str, Any]:
    return request | {"time": datetime.fromtimestamp(request["time"], UTC)}


def _first_lines(site: Site, trial: Trial) -> bytes:
    file = site.files.exclude(original="").defer("summary").last()
    if file is None:
        raise InputError("This site has no file to try it on. Paste a few lines of your log.")
    trial.source = file.name
    with default_storage.open(file.original) as stored:
        members = (member for member in unpack(cast(BinaryIO, stored.file)) if not member.fault)
        return next((member.stream.read(TRIAL_BYTES) for member in members), b"")


def _recent_pages(site: Site) -> pl.DataFrame:
    digests, sessions = [], 0
    for digest, count in site.segments.order_by("-day").values_list("digest", "session_count")[:PREVIEW_DAYS]:
        if sessions < PREVIEW_SESSIONS:
            digests.append(digest)
            sessions += count
    pages = read_sessions(site, digests, ["pages"])["pages"].explode().drop_nulls().alias("page")
    return pages.value_counts().sort("count", "page", descending=[True, False])
