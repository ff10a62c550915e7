"""Cutting stored requests into each day's sessions."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from weblogmine.engine.logs.names import fold_host
from weblogmine.engine.logs.reasons import PAGE_VIEWS, Reason
from weblogmine.engine.logs.schema import Kind
from weblogmine.engine.sessions.accounting import Samples, Tally, account
from weblogmine.engine.sessions.assemble import assemble, attach_misses, starting_between
from weblogmine.engine.sessions.days import day_bounds
from weblogmine.engine.sessions.heuristics import session_numbers, with_spells
from weblogmine.engine.sessions.polls import looks_polled
from weblogmine.engine.sessions.prefetches import is_firefox, looks_prefetched
from weblogmine.engine.sessions.robots import FATE, Evidence, judge
from weblogmine.engine.sessions.schema import SESSION_SCHEMA
from weblogmine.engine.sessions.settings import SessionSettings
from weblogmine.engine.sessions.timeline import Timeline, adopt_landings, distinct_views, with_referrers

MAX_EXCLUDED_STEPS = 20

_KIND = pl.col("kind")
_SESSION_INPUTS = ("time", "visitor", "agent", "source", "file", "page", "page_key", "referrer", "referrer_logged")
_NO_SESSIONS = pl.Schema({**SESSION_SCHEMA, "file": pl.Int32(), "fate": FATE})


@dataclass(frozen=True)
class DaySessions:
    """Picking out a day's sessions takes time, so it waits until they are asked for, perhaps on another thread."""

    tally: Tally  # file -> reason or "page_views" -> the day's lines
    samples: Samples  # file -> reason -> a few of them, masked
    _bounds: tuple[int, int]
    _all_people: pl.DataFrame
    _all_excluded: pl.DataFrame

    @property
    def people(self) -> pl.DataFrame:
        """SESSION_SCHEMA and the `file` in which each starts."""
        return starting_between(self._all_people, *self._bounds)

    @property
    def excluded(self) -> pl.DataFrame:
        """The same and a `reason`."""
        return starting_between(self._all_excluded, *self._bounds)


def asset_loads(piece: pl.LazyFrame) -> pl.LazyFrame:
    return piece.filter(_KIND.is_in([Kind.ASSET, Kind.ICON])).select("visitor", "time")


def cut_days(
    requests: pl.DataFrame, earlier_assets: pl.DataFrame, days: list[date], settings: SessionSettings
) -> dict[date, DaySessions]:
    """The sessions that start on each day. `requests` must hold all within MARGIN_SECONDS of it, with their `file`."""
    hosts = pl.select(fold_host(pl.lit(pl.Series(settings.hosts, dtype=pl.String)))).to_series().drop_nulls().to_list()
    own = pl.col("host").is_in(hosts).fill_null(True)
    pages = with_referrers(adopt_landings(requests.filter(_KIND <= Kind.MISS, own)), hosts)
    settled = [_with_fate(requests.filter(_KIND == Kind.VIEW, ~own), Reason.OTHER_HOST)]
    people = excluded = _NO_SESSIONS.to_frame()
    if (pages["kind"] == Kind.VIEW).any():
        timeline = Timeline(pages["visitor"])
        pages = pages.drop("host", "host_claimed", "referrer_key")
        pages = pages.with_columns(pl.col("referrer_logged") & settings.referrers_logged)
        views, duplicates = distinct_views(timeline.place(pages.filter(_KIND == Kind.VIEW)))
        misses = timeline.place(pages.filter(_KIND == Kind.MISS))
        evidence = _evidence(timeline, requests, earlier_assets, misses)
        views, polls = _without_polls(with_spells(views, settings), evidence, settings)
        views = _judged(views, evidence, settings)
        settled += [_with_fate(duplicates, Reason.DUPLICATE), _with_fate(polls, Reason.API), views]
        people, excluded = _sessions(views, misses, settings)
    tallies, samples = account(settled, days, settings.time_zone)
    people, excluded = people.drop("fate"), excluded.with_columns(reason=pl.col("fate").cast(pl.String)).drop("fate")
    return {
        day: DaySessions(tallies[day], samples[day], day_bounds(day, settings.time_zone), people, excluded)
        for day in days
    }


def _evidence(timeline: Timeline, requests: pl.DataFrame, earlier: pl.DataFrame, misses: pl.DataFrame) -> Evidence:
    assets = asset_loads(requests.lazy()).collect()
    others = requests.filter(_KIND >= Kind.ROBOTS_TXT).unique(["kind", "visitor", "time", "page_key"])
    return Evidence(
        assets=timeline.moments(pl.concat([assets, earlier]) if earlier.height else assets),
        robots_txt=timeline.moments(others.filter(_KIND == Kind.ROBOTS_TXT)),
        probes=timeline.moments(others.filter(_KIND == Kind.PROBE)),
        not_found=misses.filter(pl.col("status") == 404).unique(["moment", "page_key"])["moment"].sort().to_numpy(),
    )


def _without_polls(
    views: pl.DataFrame, evidence: Evidence, settings: SessionSettings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Polls fill the pauses between a person's visits, so the spells are numbered again without them."""
    polled = looks_polled(views, evidence.assets)
    if not polled.any():
        return views, views.clear()
    return with_spells(views.filter(~polled), settings), views.filter(polled)


def _judged(views: pl.DataFrame, evidence: Evidence, settings: SessionSettings) -> pl.DataFrame:
    views = views.with_columns(further_range=_further_ranges(views))
    fate = pl.lit(judge(views, evidence, settings).gather(views["spell"]))
    prefetched = pl.lit(False)
    if settings.unmarked_prefetches:
        prefetched = is_firefox() & looks_prefetched(views, "spell", "referrer")
    return views.with_columns(
        fate=pl.when(fate != PAGE_VIEWS)
        .then(fate)
        .when("further_range")
        .then(pl.lit(Reason.RANGE.value, FATE))
        .when(prefetched)
        .then(pl.lit(Reason.PREFETCH.value, FATE))
        .otherwise(fate)
    )


def _further_ranges(views: pl.DataFrame) -> pl.Series:
    """Marks the partial answers for a document that the spell has already fetched."""
    marks = pl.repeat(False, views.height, eager=True)
    ranged = views.filter(pl.col("status") == 206)["page_key"]
    documents = views.select("spell", "page_key", "status").with_row_index()
    documents = documents.filter(pl.col("page_key").is_in(ranged.implode()))
    further = documents.filter(pl.col("status") == 206, ~pl.struct("spell", "page_key").is_first_distinct())
    return marks.scatter(further["index"], True)


def _sessions(
    views: pl.DataFrame, misses: pl.DataFrame, settings: SessionSettings
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """People's sessions, and excluded spells."""
    views = views.select("moment", "spell", "fate", "further_range", *_SESSION_INPUTS)
    people = views.filter(pl.col("fate") == PAGE_VIEWS)
    people = people.with_columns(session=session_numbers(people, settings))
    misses = attach_misses(misses, people, settings.timeout_minutes * 60)
    if not people["session"].is_sorted():
        people = people.sort("session", maintain_order=True)
    excluded = views.filter(~pl.col("fate").is_in([PAGE_VIEWS, Reason.PREFETCH.value]), ~pl.col("further_range"))
    excluded = excluded.with_columns(session="spell")
    return assemble(people, misses), assemble(excluded, misses.clear(), max_steps=MAX_EXCLUDED_STEPS)


def _with_fate(rows: pl.DataFrame, reason: Reason) -> pl.DataFrame:
    return rows.with_columns(fate=pl.lit(reason.value, FATE))
