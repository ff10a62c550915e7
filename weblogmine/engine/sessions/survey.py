"""Guessing a site's hosts, and what its logs hold, from tallies that add up over days."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import polars as pl

from weblogmine.engine.logs.distinct import distinct_rows, row_hash
from weblogmine.engine.logs.names import WELL_KNOWN_SOURCES, front_page_key
from weblogmine.engine.logs.schema import VERDICT_REASONS, Kind, Verdict
from weblogmine.engine.sessions.days import days_of
from weblogmine.engine.sessions.prefetches import is_firefox, looks_prefetched

# A survey maps each of these to counts by host, "" standing for none.
Survey = dict[str, dict[str, int]]

MAX_HOSTS = 100
SAMPLE_VIEWS = 3000
MIN_SHARE_LOADING_ASSETS = 0.5
# Of the visitors who name a referring host, the share who must have been seen on the page they name.
MIN_SHARE_PROVING_HOST = 0.3
# A host sends spam if this is the most that the chance can be of so many visitors all leaving from the front page.
MAX_CHANCE_OF_NO_READER = 0.001
MIN_SPAM_VISITORS = 15

_WINDOW_SLACK = 300
_PREFETCH_TALLIES = ("firefox", "hasty_firefox", "not_firefox", "hasty_not_firefox")
_VIEW = ("visitor", "time", "page_key", "host", "host_claimed", "verdict")
_MAY_BE_PERSON = ~pl.col("verdict").is_in(list(VERDICT_REASONS))
_UNNAMED_HOST = re.compile(r"[\d.]+|\[.*\]|[^.]*")


@dataclass(frozen=True)
class Guesses:
    hosts: tuple[str, ...] = ()
    assets_logged: bool = False
    agents_logged: bool = False
    referrers_logged: bool = False
    unmarked_prefetches: bool = False
    spam_sources: tuple[str, ...] = ()
    # Of every logged host, since the admin may have chosen other `hosts` than these.
    host_views: dict[str, int] = field(default_factory=dict)


def survey_days(requests: pl.DataFrame, days: list[date], time_zone: str) -> dict[date, dict[str, Any]]:
    """Tallies of each day's distinct requests, which depend on no guess."""
    rows = requests.with_columns(pl.col("host").fill_null(""), day=days_of(requests["time"], time_zone))
    views = rows.select("day", "time", "host", "host_claimed", person=_MAY_BE_PERSON, key=row_hash(*_VIEW))
    views = distinct_rows(views.filter((rows["kind"] == Kind.VIEW) & rows["day"].is_between(days[0], days[-1])), "key")
    people = views.filter("person")
    tallies = {"views": people, "logged": views.filter(~pl.col("host_claimed")), **_behaviour(_midst(rows, people))}
    surveys: dict[date, Survey] = {day: {name: {} for name in tallies} for day in days}
    for name, counted in tallies.items():
        counts = counted.group_by("day", "host").len().filter(pl.col("day").is_in(days))
        for day, host, count in counts.sort("len", "host", descending=True).group_by("day").head(MAX_HOSTS).rows():
            surveys[day][name][host] = count
    return surveys


def guess(surveys: Iterable[dict[str, Any]]) -> Guesses:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for survey in surveys:
        for name, counts in survey.items():
            totals[name].update(counts)
    logged = _busiest_host(totals)
    hosts = tuple(dict.fromkeys([*logged, *_own_referrers(totals, ["", *logged])]))

    def total(name: str) -> int:
        return sum(totals[name][host] for host in ("", *hosts))

    # Visitors who follow links are the surest people; a log without referrers can only be judged on everyone.
    sure = "clickers" if total("clickers") * 100 > total("visitors") else "visitors"
    return Guesses(
        hosts=hosts,
        assets_logged=total(f"loading_{sure}") > MIN_SHARE_LOADING_ASSETS * total(sure),
        agents_logged=total("browsers") * 5 > total("visitors"),
        referrers_logged=totals["naming"].total() * 50 > total("visitors"),
        unmarked_prefetches=_firefox_prefetches(*map(total, _PREFETCH_TALLIES)),
        spam_sources=_spam_sources(totals, hosts),
        host_views={host: views for host, views in _ranked(totals["views"])[:MAX_HOSTS] if host},
    )


def _midst(rows: pl.DataFrame, views: pl.DataFrame) -> pl.DataFrame:
    """The requests around the middle of each day's views: all of a quiet day, and enough of a busy one."""
    times, middle = pl.col("time").sort(), pl.len().cast(pl.Int64) // 2
    windows = views.group_by("day").agg(
        first=times.get((middle - SAMPLE_VIEWS // 2).clip(0)) - _WINDOW_SLACK,
        last=times.get((middle + SAMPLE_VIEWS // 2).clip(upper_bound=pl.len() - 1)) + _WINDOW_SLACK,
    )
    bounds = rows.select("day").join(windows, on="day", how="left", maintain_order="left")
    return rows.filter(pl.col("time").is_between(bounds["first"], bounds["last"]))


def _behaviour(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """For each tally, the rows to count by `day` and `host`. A `guest` is one visitor on one day and host."""
    rows = rows.with_columns(who=row_hash("day", "visitor"), has_agent=pl.col("agent").is_not_null())
    assets = distinct_rows(rows.filter(pl.col("kind") == Kind.ASSET).select("who", "referrer_host"))
    people = rows.filter(pl.col("kind") == Kind.VIEW, _MAY_BE_PERSON).with_columns(guest=row_hash("who", "host"))
    arrivals = distinct_rows(people, "guest", "referrer_host", "verdict", "has_agent")
    visitors = distinct_rows(arrivals, "guest")
    clicks = _clicks(people)
    clickers = distinct_rows(clicks, "guest")
    # A page's own assets name its host as their referrer.
    embedding = assets.join(visitors.select("who", "guest", "day", "host"), on="who")
    return {
        "visitors": visitors,
        "browsers": distinct_rows(arrivals.filter(pl.col("verdict") != Verdict.ODD_AGENT, "has_agent"), "guest"),
        "clickers": clickers,
        "loading_visitors": visitors.join(assets, on="who", how="semi"),
        "loading_clickers": clickers.join(assets, on="who", how="semi"),
        "naming": _by_referrer(arrivals, embedding),
        "proving": _by_referrer(clicks, embedding),
        **_front_page_tallies(people.join(assets, on="who", how="semi")),
        **dict(zip(_PREFETCH_TALLIES, _readers_by_browser(people), strict=True)),
    }


def _front_page_tallies(views: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Guests by the host that referred them, "" for none: those who saw the front page, and those who saw any other."""
    on_front = pl.col("page_key") == front_page_key()
    sent = distinct_rows(views.sort(on_front, descending=True), "guest", "referrer_host")
    sent = sent.select("day", "guest", "page_key", host=pl.col("referrer_host").fill_null(""))
    reads = pl.col("guest").is_in(views.filter(~on_front)["guest"].implode())
    return {"landing": sent.filter(on_front), "leaving": sent.filter(~reads), "reading": sent.filter(reads)}


def _spam_sources(totals: dict[str, Counter[str]], hosts: tuple[str, ...]) -> tuple[str, ...]:
    """Referrer spam that runs a real browser: not one of a host's many visitors goes past the front page."""
    leaving = totals["leaving"]
    suspects = {
        host
        for host, count in leaving.items()
        if count >= MIN_SPAM_VISITORS and not totals["reading"][host] and host and host not in hosts
        if not re.search(WELL_KNOWN_SOURCES, host)
    }
    others = totals["landing"].keys() - suspects - {*hosts}
    share = (sum(leaving[host] for host in others) + 1) / (sum(totals["landing"][host] for host in others) + 1)
    return tuple(sorted(host for host in suspects if min(share, 1) ** leaving[host] < MAX_CHANCE_OF_NO_READER))


def _readers_by_browser(views: pl.DataFrame) -> list[pl.DataFrame]:
    """The guests sent by a search engine or the like who fit each of _PREFETCH_TALLIES."""
    sent = views.filter(pl.col("referrer_host").str.contains(WELL_KNOWN_SOURCES))["guest"]
    order = ("guest", "time", "page_key", "referrer_key", "agent")
    views = views.filter(pl.col("guest").is_in(sent.implode())).unique(order).sort(order)
    hasty = pl.lit(looks_prefetched(views, "guest", "referrer_key"))
    tests = (is_firefox(), is_firefox() & hasty, ~is_firefox(), ~is_firefox() & hasty)
    return [distinct_rows(views.filter(test), "guest") for test in tests]


def _firefox_prefetches(firefox: int, hasty_firefox: int, others: int, hasty_others: int) -> bool:
    """Whether readers with Firefox seem to hurry on far more often than the rest, which people do not."""
    return hasty_firefox >= max(10, firefox / 10) and hasty_firefox * others > 4 * (hasty_others + 1) * firefox


def _clicks(views: pl.DataFrame) -> pl.DataFrame:
    """Views whose referrer names another page that the visitor viewed that day."""
    # Search engines give only their front page, which looks like the site's own to one whom they sent there.
    sent = (pl.col("page_key") == front_page_key()) & pl.col("referrer_host").is_not_null()
    seen = views.select(key=row_hash("guest", "page_key"), sent=sent)
    named = views.select("who", "guest", "day", "host", "referrer_host", key=row_hash("guest", "referrer_key"))
    named = named.filter(views["referrer_key"] != views["page_key"])
    return distinct_rows(named.join(seen.filter(~pl.col("sent")), on="key", how="semi"), "guest", "referrer_host")


def _by_referrer(*frames: pl.DataFrame) -> pl.DataFrame:
    """A row for each guest and referring host, with `host` as "logged-host referring-host"."""
    rows = pl.concat(frame.select("guest", "day", "host", "referrer_host") for frame in frames).drop_nulls()
    return distinct_rows(rows, "guest", "referrer_host").select("day", pl.col("host") + " " + pl.col("referrer_host"))


def _busiest_host(totals: dict[str, Counter[str]]) -> list[str]:
    views, logged = totals["views"], totals["logged"]

    def weight(host: str) -> tuple[float, int]:
        # Scanners ask for a server's bare address, so it must be far busier than a name to win.
        return views[host] / (10 if _UNNAMED_HOST.fullmatch(host) else 1), logged[host]

    # Among lines without a host, a few absolute addresses are clients looking for an open proxy.
    hosts = [host for host in sorted({*views, *logged}) if host and (logged[host] or views[host] > views[""])]
    return [max(hosts, key=weight)] if hosts else []


def _own_referrers(totals: dict[str, Counter[str]], logged: list[str]) -> list[str]:
    """Referring hosts that are the site itself, under a name that the log does not give."""
    proving: Counter[str] = Counter()
    naming: Counter[str] = Counter()
    for key, count in totals["proving"].items():
        host, referrer = key.split(" ")
        if host in logged and not totals["logged"][referrer] and not re.search(WELL_KNOWN_SOURCES, referrer):
            proving[referrer] += count
            naming[referrer] += totals["naming"][key]
    least = max(proving.values(), default=0) / 200
    return [host for host, count in _ranked(proving) if count >= max(least, MIN_SHARE_PROVING_HOST * naming[host])]


def _ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
