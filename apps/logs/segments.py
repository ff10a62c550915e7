"""Writing and reading segments: a Parquet file for analysis, and a row for each session."""

from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from apps.logs.fingerprints import digest_of
from apps.logs.models import Segment, Session
from apps.sites.bulk import insert_frame
from apps.sites.models import Site
from apps.sites.storage import frame_bytes, scan_frames, write_bytes
from weblogmine.engine.sessions.schema import SESSION_SCHEMA
from weblogmine.engine.sessions.visits import Visits

SEGMENTS_PER_READ = 8


def segment_path(site: Site, digest: str) -> str:
    return site.path("segments", f"{digest}.parquet")


def new_segment(site: Site, people: pl.DataFrame, **fields: object) -> Segment:
    """Stores the sessions' file. The row is not yet saved."""
    content = frame_bytes(people.select(SESSION_SCHEMA.names()).rechunk())
    digest = digest_of(content)
    write_bytes(segment_path(site, digest), content)
    return Segment(site=site, digest=digest, session_count=people.height, **fields)


def read_sessions(site: Site, digests: Sequence[str], columns: Sequence[str] = ()) -> pl.DataFrame:
    """The sessions of these segments, in order; all of SESSION_SCHEMA unless columns are named."""
    paths = [segment_path(site, digest) for digest in digests]
    sessions = scan_frames(*paths) if paths else pl.LazyFrame(schema=SESSION_SCHEMA)
    return sessions.select(columns or SESSION_SCHEMA.names()).collect()


def load_visits(site: Site, digests: Sequence[str], columns: Sequence[str] = ()) -> Visits:
    """Pages are coded a few segments at a time, as all their text would take more memory than the rest."""
    coded = pl.col("pages").cast(pl.List(pl.Categorical(pl.Categories.random())))
    starts = range(0, max(len(digests), 1), SEGMENTS_PER_READ)
    some = (read_sessions(site, digests[start : start + SEGMENTS_PER_READ], columns) for start in starts)
    return Visits(pl.concat(sessions.with_columns(coded) for sessions in some))


def session_columns(sessions: pl.DataFrame) -> pl.DataFrame:
    """The columns of Session, but for its segment. People's sessions come without a `reason`."""
    excluded = "reason" in sessions.columns
    return sessions.select(
        "start",
        "visitor",
        "views",
        file_id=pl.col("file").cast(pl.Int64),
        reason=pl.col("reason").cast(pl.String) if excluded else pl.lit(""),
        agent=pl.col("agent").fill_null("") if excluded else pl.lit(""),
        source=pl.col("source").fill_null(""),
        pages=pl.col("pages").list.join("\n"),
        offsets=_packed(sessions["offsets"], "<i4"),
        referrers=_packed(sessions["referrers"], "<i8"),
    )


def save_segment(segment: Segment, *rows: pl.DataFrame) -> None:
    segment.save()
    for frame in rows:
        insert_frame(Session, frame.with_columns(segment_id=segment.id))


def _packed(lists: pl.Series, number_type: str) -> pl.Series:
    numbers = lists.explode().drop_nulls().to_numpy().astype(number_type)
    ends = (lists.list.len().cum_sum() * numbers.itemsize).to_list()
    content = numbers.tobytes()
    return pl.Series([content[start:end] for start, end in pairwise([0, *ends])], dtype=pl.Binary)
