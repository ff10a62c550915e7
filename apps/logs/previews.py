"""What a setting would do, shown before it is saved."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from io import BytesIO
from itertools import islice
from typing import Any, BinaryIO, cast

import polars as pl
from django.core.files.storage import default_storage

from apps.logs.models import LogFile
from apps.logs.quota import within_limit
from apps.logs.segments import read_sessions
from apps.sites.models import Site
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.formats.server_format import PASTED_FORMAT
from weblogmine.engine.logs.names import grouped, matches
from weblogmine.engine.logs.reader import read_log
from weblogmine.engine.logs.records import Records
from weblogmine.engine.logs.signs import MAX_SUGGESTIONS
from weblogmine.engine.logs.unpack import unpack

PREVIEW_SESSIONS = 50_000
PREVIEW_DAYS = 60
EXAMPLES = 4
TRIAL_REQUESTS = 10
TRIAL_MEMBERS = 10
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
    # The built-in formats that read the lines, if the pasted one fitted none.
    read_instead_as: list[str] = field(default_factory=list)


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
    return [name for name, _ in views.most_common(MAX_SUGGESTIONS) if name not in site.page_parameters]


def try_format(draft: Site, lines: str) -> Trial:
    """How these lines, or else the first of the site's latest file, are read with the draft's format."""
    if lines:
        return _trial(f"{lines}\n".encode(), draft.server_format)
    file = draft.files.exclude(original="").defer("summary").last()
    if file is None:
        return Trial(error="This site has no file to try it on. Paste a few lines of your log.")
    try:
        trials = [_trial(head, draft.server_format) for head in _heads(file)]
    except InputError as error:
        trials = [Trial(error=str(error))]
    best = max(trials, key=lambda trial: len(trial.requests), default=Trial(error="It holds no text file."))
    return replace(best, source=file.name)


def _trial(text: bytes, server_format: str) -> Trial:
    try:
        runs = [part for part in read_log(BytesIO(text), server_format=server_format) if isinstance(part, Records)]
    except InputError as error:
        return Trial(error=str(error))
    rows = [row for run in runs for row in run.frame.head(TRIAL_REQUESTS).iter_rows(named=True)]
    formats = sorted({run.format for run in runs})
    return Trial(
        requests=[row | {"time": datetime.fromtimestamp(row["time"], UTC)} for row in rows[:TRIAL_REQUESTS]],
        unread=[line for run in runs for reason, some in run.samples.items() if reason != "header" for line in some],
        read_instead_as=formats if server_format and PASTED_FORMAT not in formats else [],
    )


def _heads(file: LogFile) -> Iterator[bytes]:
    """The first whole lines of a file, or of an archive's first members."""
    with default_storage.open(file.original) as stored:
        for member in islice(unpack(cast(BinaryIO, stored.file)), TRIAL_MEMBERS):
            head = member.stream.read(TRIAL_BYTES)
            yield head if len(head) < TRIAL_BYTES else head[: head.rfind(b"\n") + 1 or None]


def _recent_pages(site: Site) -> pl.DataFrame:
    latest = site.segments.order_by("-day").values_list("digest", "session_count")[:PREVIEW_DAYS]
    digests = within_limit(latest, PREVIEW_SESSIONS)
    pages = read_sessions(site, digests, ["pages"])["pages"].explode().drop_nulls().alias("page")
    return pages.value_counts().sort("count", "page", descending=[True, False])
