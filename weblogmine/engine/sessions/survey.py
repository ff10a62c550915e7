"""Guessing a site's hosts, and what its logs hold, from tallies that add up over days."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import polars as pl

from weblogmine.engine.logs.names import WELL_KNOWN_SOURCES, front_page_key
from weblogmine.engine.logs.schema import VERDICT_REASONS, Kind, Verdict
from weblogmine.engine.sessions.days import days_of

# A survey maps each of these to counts by host, "" standing for none.
Survey = dict[str, dict[str, int]]

MAX_HOSTS_A_DAY = 100
MIN_SHARE_LOADING_ASSETS = 0.5
# Of the visitors who name a referring host, the share who must have been seen on the page they name.
MIN_SHARE_PROVING_HOST = 0.3

_UNNAMED_HOST = re.compile(r"[\d.]+|\[.*\]|[^.]*")
_VISITOR = ["day", "visitor"]


@dataclass(frozen=True)
class Guesses:
    hosts: tuple[str, ...] = ()
    assets_logged: bool = False
    agents_logged: bool = False
    referrers_logged: bool = False
    other_hosts: dict[str, int] = field(default_factory=dict)


def survey_days(requests: pl.DataFrame, days: list[date], time_zone: str) -> dict[date, dict[str, Any]]:
    """Tallies of each day's distinct requests, which depend on no guess."""
    rows = requests.lazy().with_columns(day=days_of(requests["time"], time_zone)).filter(pl.col("day").is_in(days))
    rows = rows.with_columns(pl.col("host").fill_null(""))
    tallies = _tallies(rows)
    surveys: dict[date, Survey] = {day: {name: {} for name in tallies} for day in days}
    for name, counts in zip(tallies, pl.collect_all(tallies.values()), strict=True):
        busiest = counts.sort("len", "key", descending=True).group_by("day").head(MAX_HOSTS_A_DAY)
        for day, key, count in busiest.select("day", "key", "len").iter_rows():
            surveys[day][name][key] = count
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
    sure = "clickers" if total("clickers") else "visitors"
    return Guesses(
        hosts=hosts,
        assets_logged=total(f"loading_{sure}") > MIN_SHARE_LOADING_ASSETS * total(sure),
        agents_logged=total("browsers") * 5 > total("visitors"),
        referrers_logged=totals["naming"].total() * 50 > total("visitors"),
        other_hosts={host: views for host, views in _ranked(totals["views"]) if host and host not in hosts},
    )


def _tallies(rows: pl.LazyFrame) -> dict[str, pl.LazyFrame]:
    views = rows.filter(pl.col("kind") == Kind.VIEW)
    people = views.filter(~pl.col("verdict").is_in(list(VERDICT_REASONS)))
    assets = rows.filter(pl.col("kind") == Kind.ASSET).select(*_VISITOR, "referrer_host").unique()
    visitors = people.select(*_VISITOR, "host").unique()
    clicks = _clicks(people)
    clickers = clicks.select(*_VISITOR, "host").unique()
    # A page's own assets name its host as their referrer.
    embedding = assets.drop_nulls().join(visitors, on=_VISITOR)
    browsers = people.filter(pl.col("verdict") != Verdict.ODD_AGENT, pl.col("agent").is_not_null())
    return {
        "views": _count(people, "visitor", "time", "page_key"),
        "all_visitors": _count(views.filter(~pl.col("host_claimed")), "visitor"),
        "visitors": _count(visitors),
        "browsers": _count(browsers, "visitor"),
        "clickers": _count(clickers),
        "loading_visitors": _count(visitors.join(assets, on=_VISITOR, how="semi")),
        "loading_clickers": _count(clickers.join(assets, on=_VISITOR, how="semi")),
        "naming": _count_referrers(people, embedding),
        "proving": _count_referrers(clicks, embedding),
    }


def _clicks(views: pl.LazyFrame) -> pl.LazyFrame:
    """Views whose referrer names another page that the visitor had viewed."""
    seen = views.group_by(*_VISITOR, "host", referrer_key="page_key").agg(
        seen=pl.col("time").min(), seen_from=pl.col("referrer_host").min()
    )
    # Search engines give only their front page, which looks like the site's own to one who also arrived there.
    front_page = pl.col("referrer_key") == front_page_key()
    return (
        views.filter(pl.col("referrer_key") != pl.col("page_key"))
        .join(seen, on=[*_VISITOR, "host", "referrer_key"])
        .filter(pl.col("seen") <= pl.col("time"))
        .filter(~front_page | pl.col("seen_from").ne_missing(pl.col("referrer_host")))
        .select(*_VISITOR, "host", "referrer_host")
        .unique()
    )


def _count(rows: pl.LazyFrame, *distinct: str) -> pl.LazyFrame:
    rows = rows.select("day", "host", *distinct).unique() if distinct else rows
    return rows.group_by("day", key="host").len()


def _count_referrers(*frames: pl.LazyFrame) -> pl.LazyFrame:
    """Visitors by "host referring-host"."""
    rows = pl.concat(frame.select(*_VISITOR, "host", "referrer_host") for frame in frames).drop_nulls().unique()
    counts = rows.group_by("day", "host", "referrer_host").len()
    return counts.select("day", "len", key=pl.col("host") + " " + pl.col("referrer_host"))


def _busiest_host(totals: dict[str, Counter[str]]) -> list[str]:
    views, logged = totals["views"], totals["all_visitors"]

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
        if host in logged and not totals["all_visitors"][referrer] and not re.search(WELL_KNOWN_SOURCES, referrer):
            proving[referrer] += count
            naming[referrer] += totals["naming"][key]
    least = max(proving.values(), default=0) / 200
    return [host for host, count in _ranked(proving) if count >= max(least, MIN_SHARE_PROVING_HOST * naming[host])]


def _ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
