"""What was known of each session before its goal, as yes-or-no attributes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from weblogmine.engine.explain.cases import Attribute, Cases
from weblogmine.engine.explain.journeys import GoalJourneys
from weblogmine.engine.sessions.sections import sections_of
from weblogmine.engine.sessions.visits import Visits

CLASSES = ("does not convert", "converts")
DEVICES = ("a phone", "a tablet", "a computer")
MAX_FLAGS_OF_A_KIND = 10_000
# Long sessions contain everything, the goal included, so a session is compared with others of its length.
_LENGTH_BANDS = (*range(1, 13), 14, 16, 19, 23, 27, 32, 38, 45, 54, 64, 90, 128, 256)


@dataclass(frozen=True)
class Flags:
    """Attributes of one kind. Session sessions[i] has the one named names[ids[i]]."""

    sessions: NDArray[np.integer]
    ids: NDArray[np.integer]
    names: pl.Series
    # Each has {} for the name.
    title: str
    yes: str
    no: str
    wholes: pl.Series | None = None  # each name's `part_of`


def session_cases(journeys: GoalJourneys, *, ignored: NDArray[np.bool_], time_zone: str) -> Cases:
    visits = journeys.visits
    steps = journeys.first_views[~(ignored | journeys.funnel)[visits.pages[journeys.first_views]]]
    kinds = chain(_browsing(visits, steps), _arrival(visits, time_zone)) if visits.timed else [_items(visits, steps)]
    attributes, blocks = zip(*(_block(flags, len(visits)) for flags in kinds), strict=True)
    lengths = np.bincount(visits.sessions[steps], minlength=len(visits))
    return Cases(
        attributes=[attribute for kind in attributes for attribute in kind],
        codes=hstack(blocks, format="csr"),
        classes=CLASSES,
        outcomes=journeys.converted.astype(np.int8),
        bands=np.digitize(lengths, _LENGTH_BANDS).astype(np.int8),
    )


def local_starts(visits: Visits, time_zone: str) -> pl.Series:
    return pl.from_epoch(visits.frame["start"]).dt.replace_time_zone("UTC").dt.convert_time_zone(time_zone)


def _block(flags: Flags, height: int) -> tuple[list[Attribute], csr_array]:
    places = (flags.sessions.astype(np.int32), flags.ids.astype(np.int32))
    matrix = csr_array((np.ones(len(flags.ids), dtype=bool), places), shape=(height, len(flags.names)))
    sizes = np.bincount(matrix.indices, minlength=len(flags.names))
    kept = np.sort(np.argsort(-sizes, kind="stable")[: min(MAX_FLAGS_OF_A_KIND, np.count_nonzero(sizes))])
    wholes = [None] * len(kept) if flags.wholes is None else flags.wholes.gather(kept).to_list()
    attributes = [
        Attribute(flags.title.format(name), (flags.no.format(name), flags.yes.format(name)), True, whole)
        for name, whole in zip(flags.names.gather(kept), wholes, strict=True)
    ]
    return attributes, matrix[:, kept].astype(np.int8)


def _items(visits: Visits, steps: NDArray[np.intp]) -> Flags:
    return Flags(visits.sessions[steps], visits.pages[steps], visits.names, "{}", "has {}", "does not have {}")


def _browsing(visits: Visits, steps: NDArray[np.intp]) -> Iterator[Flags]:
    sessions, pages = visits.sessions[steps], visits.pages[steps]
    sections = sections_of(visits.names)
    sections = sections.set(~sections.is_duplicated() | (sections == "/"), None)
    yield Flags(sessions, pages, visits.names, "{}", "viewed {}", "did not view {}", "section " + sections)
    yield _labelled(sessions, sections, pages, "section {}", "viewed a page in {}", "viewed no page in {}")
    entry = steps == visits.bounds[sessions]
    yield Flags(sessions[entry], pages[entry], visits.names, "entry {}", "entered at {}", "did not enter at {}")


def _arrival(visits: Visits, time_zone: str) -> Iterator[Flags]:
    everyone = np.arange(len(visits))
    sources = ("from " + visits.frame["source"]).fill_null("directly")
    yield _labelled(everyone, sources, everyone, "coming {}", "came {}", "did not come {}")
    devices = _devices(visits.frame["agent"])
    known = devices.is_not_null().arg_true().to_numpy()
    yield Flags(known, devices.drop_nulls().to_numpy(), pl.Series(DEVICES), "using {}", "used {}", "did not use {}")
    hours = local_starts(visits, time_zone).dt.hour().to_numpy()
    for width in (6, 3, 1):
        spans = pl.Series([f"{hour:02}:00 and {hour + width:02}:00" for hour in range(0, 24, width)])
        yield Flags(everyone, hours // width, spans, "between {}", "came between {}", "did not come between {}")


def _labelled(
    sessions: NDArray[np.integer], labels: pl.Series, places: NDArray[np.integer], title: str, yes: str, no: str
) -> Flags:
    """Session sessions[i] has the label labels[places[i]], unless that is null."""
    ids = (labels.rank("dense").cast(pl.Int32) - 1).fill_null(-1).to_numpy()[places]
    return Flags(sessions[ids >= 0], ids[ids >= 0], labels.drop_nulls().unique().sort(), title, yes, no)


def _devices(agents: pl.Series) -> pl.Series:
    """Each agent's place in DEVICES."""
    distinct = agents.drop_nulls().unique()
    has = distinct.str.contains
    # Android tablets are the Android devices that do not say "Mobile".
    tablet = has("iPad|Tablet;|Kindle|Silk/") | (has("Android") & ~has("Mobi|Opera Mini"))
    places = np.select([tablet.to_numpy(), has("Mobi|iPhone|iPod|Opera Mini").to_numpy()], [1, 0], 2)
    return agents.replace_strict(distinct, pl.Series(places), default=None, return_dtype=pl.Int8)
