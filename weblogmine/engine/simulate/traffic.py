"""A seeded simulation: a site, its planted faults, and its visitors' requests over some days."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cached_property
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.sessions.schema import NO_REFERRER, OUTSIDE_REFERRER, SESSION_SCHEMA
from weblogmine.engine.sessions.visits import Visits
from weblogmine.engine.simulate.faults import NOTHING, Plan, plant
from weblogmine.engine.simulate.site import Shape, Site, build_site
from weblogmine.engine.simulate.walk import Habits, Walker

DAY = 86400
_SOURCES = ["search.example.org", "search.example.org", "social.example.net", "news.example.org", None, None]
_AGENTS = [
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:133.0) Gecko/20100101 Firefox/133.0",
    "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0",
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/18.1 Mobile/15E148 Safari/604.1",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/18.1 Safari/605.1.15",
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 Safari/537.36",
]


@dataclass(frozen=True, eq=False)
class Simulation:
    site: Site
    answers: dict[str, list[tuple[str, ...]]]  # see Faults.answers
    # In order: session, page, referrer (null on arrival), status, start, time, visitor, agent and source.
    requests: pl.DataFrame
    seed: int

    @cached_property
    def visits(self) -> Visits:
        """The sessions that reading the log would give, except that names keep their trailing slash."""
        repeat = (pl.col("page") == pl.col("page").shift()) & (pl.col("session") == pl.col("session").shift())
        rows = self.requests.with_columns(
            offset=pl.col("time") - pl.col("start"), key=_referrer_key(self.site), repeat=repeat.fill_null(False)
        )
        viewed, missed = pl.col("status") == 200, pl.col("status") != 200
        step = viewed & ~pl.col("repeat")
        columns = {"pages": "page", "offsets": "offset", "referrers": "key"}
        frame = rows.group_by("session", maintain_order=True).agg(
            pl.col("start", "visitor", "agent", "source").first(),
            views=viewed.sum(),
            miss_statuses=pl.col("status").filter(missed),
            **{name: pl.col(column).filter(step) for name, column in columns.items()},
            **{f"miss_{name}": pl.col(column).filter(missed) for name, column in columns.items()},
        )
        return Visits(frame.select(pl.col(name).cast(kind) for name, kind in SESSION_SCHEMA.items()))


def simulate(
    shape: Shape = "tree",
    *,
    pages: int = 300,
    sessions: int = 20_000,
    days: int = 28,
    plan: Plan = NOTHING,
    habits: Habits | None = None,
    first_day: date = date(2025, 3, 3),
    seed: int = 0,
) -> Simulation:
    """The same arguments always give the same result. Pass `plan=Plan()` to plant faults of every kind."""
    random, generator = Random(seed), np.random.default_rng(seed)
    site = build_site(shape, pages, random)
    faults = plant(site, plan, random)
    walker = Walker(site, faults, habits or Habits(), random)
    rows = [(session, *request) for session in range(sessions) for request in walker.session()]
    schema = pl.Schema({"session": pl.Int64(), "page": pl.String(), "referrer": pl.String(), "status": pl.Int16()})
    requests = pl.DataFrame(rows, schema=schema, orient="row")
    midnight = int(datetime.combine(first_day, time(), UTC).timestamp())
    people = _people(midnight + _start_offsets(sessions, days, generator), generator)
    requests = requests.hstack(people[requests["session"]])
    return Simulation(site, faults.answers(site), _with_times(requests, generator), seed)


def _start_offsets(sessions: int, days: int, generator: np.random.Generator) -> NDArray[np.int64]:
    """Busiest in the afternoon. The last hour of the last day stays free, for sessions to end in."""
    within_day = (generator.normal(14 * 3600, 5 * 3600, sessions) % DAY).astype(np.int64)
    offsets = generator.integers(0, days, sessions) * DAY + within_day
    return np.sort(np.where(offsets > days * DAY - 3600, offsets - DAY // 2, offsets))


def _people(starts: NDArray[np.int64], generator: np.random.Generator) -> pl.DataFrame:
    """Every fifth session of a day is by a regular, who comes at about that time each day."""
    index = np.arange(len(starts))
    place_in_day = index - np.searchsorted(starts, starts - starts % DAY)
    visitors = np.where(place_in_day % 5 == 4, 2 * place_in_day, 2 * index + 1)
    return pl.DataFrame(
        {
            "start": starts,
            "visitor": visitors,
            "agent": pl.Series(_AGENTS).gather(visitors % len(_AGENTS)),
            "source": pl.Series(_SOURCES).gather(generator.integers(0, len(_SOURCES), len(starts))),
        }
    )


def _with_times(requests: pl.DataFrame, generator: np.random.Generator) -> pl.DataFrame:
    reading = pl.Series(np.clip(generator.lognormal(3.0, 0.8, requests.height), 3, 300).astype(np.int64))
    pause = pl.when(pl.col("status") == 301).then(0).otherwise(reading)
    return requests.with_columns(pause=pause).with_columns(
        time=pl.col("start") + pl.col("pause").cum_sum().over("session") - pl.col("pause")
    )


def _referrer_key(site: Site) -> pl.Expr:
    names = pl.Series(site.names)
    arrival = pl.when(pl.col("source").is_null()).then(NO_REFERRER).otherwise(OUTSIDE_REFERRER)
    return pl.col("referrer").replace_strict(names, stable_hashes(names), default=None).fill_null(arrival)
