"""Who saw what in a run, kept for placement and for finding unvisited pages."""

from functools import lru_cache

from apps.mining.models import Run
from apps.sites.storage import read_frame, write_frame
from weblogmine.engine.advice.placement import Audience
from weblogmine.engine.sessions.visits import Visits

_PAGES, _SEEN = "advice/pages.parquet", "advice/seen.parquet"


def store_audience(run: Run, visits: Visits) -> None:
    audience = Audience.of(visits)
    write_frame(run.path(_PAGES), audience.pages)
    write_frame(run.path(_SEEN), audience.seen)


def audience_of(run: Run) -> Audience:
    return _read(run.path(_PAGES), run.path(_SEEN))


@lru_cache(maxsize=3)
def _read(pages: str, seen: str) -> Audience:
    return Audience(read_frame(pages), read_frame(seen).rechunk())
