"""Which pieces each of a site's days is made from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import polars as pl

from apps.logs.fingerprints import fingerprint
from apps.logs.models import Piece
from apps.sites.models import Site
from apps.sites.storage import scan_frames
from weblogmine.engine.sessions.cut import asset_loads
from weblogmine.engine.sessions.days import day_bounds
from weblogmine.engine.sessions.settings import MARGIN_SECONDS, MEMORY_SECONDS

# Days are cut together up to this many requests, which bounds memory without paying set-up for each small day.
ROWS_PER_BATCH = 1_000_000


class Stored(NamedTuple):
    path: str
    file: int
    rows: int


class Span(NamedTuple):
    piece: Stored
    first: int
    last: int


class PieceIndex:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.spans: list[Span] = []
        self.rows: Counter[date] = Counter()
        self._latest: tuple[list[date], pl.DataFrame] = [], pl.DataFrame()
        for *piece, spans in Piece.objects.filter(file__site=site).values_list(*Stored._fields, "spans"):
            for first, last, rows in spans:
                self.spans.append(Span(Stored(*piece), first, last))
                days = list(self._days_between(first, last))
                self.rows.update(dict.fromkeys(days, rows // len(days) + 1))

    def fingerprints(self) -> dict[date, str]:
        """For each day with requests, a value that changes whenever a piece that it depends on does."""
        sources = defaultdict(set)
        for span in self.spans:
            for day in self._days_between(span.first - MARGIN_SECONDS, span.last + MARGIN_SECONDS + MEMORY_SECONDS):
                sources[day].add(span.piece.path)
        oldest = self.site.oldest_kept_day()
        return {day: fingerprint(self.site.time_zone, sorted(sources[day])) for day in self.rows if day >= oldest}

    def batches(self, days: Iterable[date]) -> list[list[date]]:
        """The days between those of a batch are read with it, so they count towards its size."""
        wanted, batches, rows = set(days), list[list[date]](), 0
        for day in sorted(self.rows):
            rows += self.rows[day]
            if day in wanted:
                if not batches or rows > ROWS_PER_BATCH:
                    batches.append([])
                    rows = self.rows[day]
                batches[-1].append(day)
        return batches

    def requests(self, days: list[date]) -> pl.DataFrame:
        """Those of these days and their margins. The latest answer is kept, as cutting often asks for it again."""
        if self._latest[0] != days:
            self._latest = [], pl.DataFrame()
            self._latest = days, self._read(*self._bounds(days))
        return self._latest[1]

    def _read(self, first: int, last: int) -> pl.DataFrame:
        first, last = first - MARGIN_SECONDS, last + MARGIN_SECONDS
        within = pl.col("time").is_between(first, last)
        frames = [_with_files(some, within) for some in _in_groups(self._pieces(first, last))]
        return pl.concat(frames).rechunk()

    def earlier_assets(self, days: list[date]) -> pl.DataFrame:
        end = self._bounds(days)[0] - MARGIN_SECONDS
        # Never empty, so that the frame has its columns.
        groups = _in_groups(self._pieces(end - MEMORY_SECONDS, end) or [self.spans[0].piece])
        return pl.concat([asset_loads(_scan(some)).filter(pl.col("time") < end).collect() for some in groups])

    def _bounds(self, days: list[date]) -> tuple[int, int]:
        return day_bounds(days[0], self.site.time_zone)[0], day_bounds(days[-1], self.site.time_zone)[1]

    def _pieces(self, first: int, last: int) -> list[Stored]:
        return list(dict.fromkeys(span.piece for span in self.spans if span.first <= last and span.last >= first))

    def _days_between(self, first: int, last: int) -> Iterator[date]:
        start, end = (datetime.fromtimestamp(second, self.site.zone).date() for second in (first, last))
        return (start + timedelta(number) for number in range((end - start).days + 1))


def _in_groups(pieces: list[Stored]) -> Iterator[list[Stored]]:
    """Small pieces are far quicker to read together; large ones must not all be in memory at once."""
    ends = np.cumsum([piece.rows for piece in pieces]) // ROWS_PER_BATCH
    for _, group in groupby(zip(ends, pieces, strict=True), itemgetter(0)):
        yield [piece for _, piece in group]


def _scan(pieces: list[Stored]) -> pl.LazyFrame:
    return scan_frames(*(piece.path for piece in pieces))


def _with_files(pieces: list[Stored], wanted: pl.Expr) -> pl.DataFrame:
    rows = _scan(pieces).with_row_index().filter(wanted).collect()
    places = np.cumsum([piece.rows for piece in pieces]).searchsorted(rows["index"].to_numpy(), "right")
    return rows.drop("index").with_columns(file=np.array([piece.file for piece in pieces], np.int32)[places])
