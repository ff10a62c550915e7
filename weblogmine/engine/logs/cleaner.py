"""From a log's records to requests: each line gets a fate, and the few that matter later get a row."""

from functools import cached_property, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs import names
from weblogmine.engine.logs.distinct import Memo, distinct_rows
from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.logs.kinds import Target, target_kinds, telling_pattern
from weblogmine.engine.logs.masking import sample_line
from weblogmine.engine.logs.reasons import PAGE_VIEWS, Reason
from weblogmine.engine.logs.schema import REQUEST_SCHEMA, VERDICT_REASONS, Kind, Verdict
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.logs.visitors import cookie_keys, describe_addresses, describe_agents

Rows = NDArray[np.int64]

# A line's fate is its place in this list.
FATES = [PAGE_VIEWS, *Reason]

_TARGET_FATES = {
    Target.PAGE: PAGE_VIEWS,
    Target.INCLUDED_PAGE: PAGE_VIEWS,
    Target.EXCLUDED_PAGE: Reason.EXCLUDED_PAGE,
    Target.ASSET: Reason.ASSET,
    Target.ICON: Reason.ASSET,
    Target.DOWNLOAD: Reason.DOWNLOAD,
    Target.FEED: Reason.FEED,
    Target.API: Reason.API,
    Target.ADMIN: Reason.ADMIN,
    Target.ROBOTS_TXT: Reason.CRAWLER_FILE,
    Target.CRAWLER_FILE: Reason.CRAWLER_FILE,
    Target.PROBE: Reason.PROBE,
}
_FATE_OF_TARGET = np.array([FATES.index(_TARGET_FATES[target]) for target in Target], np.int8)
_CONTENT_TYPES = {
    Target.ASSET: r"^(?:image|font|audio|video)/|css|javascript|wasm",
    Target.FEED: r"rss|atom",
    Target.API: r"json|event-stream|grpc|protobuf|x-component|^(?:text|application)/xml",
}
_NOT_KEPT = -1


class Cleaner:
    """Remembers what it has worked out about the texts of one log."""

    def __init__(self, settings: CleaningSettings, *, ignore_case: bool) -> None:
        self.settings = settings
        self.ignore_case = ignore_case
        self.addresses = Memo(self._describe_addresses)
        self.agents = Memo(partial(describe_agents, settings=settings))
        self.clients = Memo(partial(describe_addresses, settings=settings))
        self.cookies = Memo(partial(cookie_keys, settings=settings))
        self.hosts = Memo(partial(_describe_hosts, settings=settings))
        self._pages = Memo(self._describe_pages)

    def _describe_addresses(self, addresses: pl.Series) -> pl.DataFrame:
        """Facts about targets and referrers. Most that differ do so only in parameters that mean nothing here."""
        host, path, query = names.split_addresses(addresses)
        telling = query.str.contains(names.naming_pattern(names.kept_parameters(self.settings)))
        telling |= query.str.contains(telling_pattern())
        pages = self._pages.look_up(
            path + pl.select(pl.when(telling).then("?" + query).otherwise(pl.lit(""))).to_series()
        )
        located = pl.col("host").is_not_null() | addresses.str.starts_with("/")
        return pages.hstack(self.hosts.look_up(host)).with_columns(referrer_key=pl.when(located).then("page_key"))

    def _describe_pages(self, addresses: pl.Series) -> pl.DataFrame:
        parts = addresses.str.splitn("?", 2).struct.unnest()
        paths = names.tidy_paths(parts.to_series(0), ignore_case=self.ignore_case)
        queries = parts.to_series(1)
        pages = names.page_names(paths, queries, self.settings, ignore_case=self.ignore_case)
        targets = target_kinds(paths, queries, pages, self.settings)
        pages = pages.to_frame().select(page=names.grouped(pl.col("page"), self.settings.page_groups)).to_series()
        return pl.DataFrame({"target": targets, "page": pages, "page_key": stable_hashes(pages)})


def _describe_hosts(hosts: pl.Series, settings: CleaningSettings) -> pl.DataFrame:
    host, robots = pl.col("host"), names.fold_host(pl.lit(pl.Series(settings.always_robots, dtype=pl.String)))
    return pl.select(host=names.fold_host(pl.lit(hosts))).with_columns(
        well_known=host.str.contains(names.WELL_KNOWN_SOURCES).fill_null(False),
        sends_robots=host.is_in(robots.implode()).fill_null(False),
    )


class CleanedChunk:
    """A frame of records, each with the number of its `log`, cleaned. Arrays have an entry for each record."""

    def __init__(self, records: pl.DataFrame, cleaner: Cleaner) -> None:
        self._records = records
        self._cleaner = cleaner
        self._status = records["status"].fill_null(0).to_numpy()
        addresses = pl.concat([records["target"], self._column("referrer")])
        self._target_rows, self._referrer_rows = np.split(cleaner.addresses.rows(addresses), 2)
        self._agent_rows = cleaner.agents.rows(self._column("agent"))
        self._client_rows = cleaner.clients.rows(records["client"])

    @cached_property
    def fates(self) -> NDArray[np.int8]:
        """Places in FATES."""
        fates, status = _FATE_OF_TARGET[self._targets], self._status
        pages = np.flatnonzero(fates == 0)
        status = status[pages]
        tests = {
            Reason.METHOD: (self._records["method"] != "GET").fill_null(True).to_numpy()[pages],
            Reason.PREFETCH: self._holds("purpose", "(?i)prefetch|prerender|preview")[pages],
            PAGE_VIEWS: np.isin(status, (200, 203, 206, 304)),
            Reason.ERROR: status >= 400,
            Reason.REDIRECT: status >= 300,
        }
        fates[pages] = np.select(list(tests.values()), list(map(FATES.index, tests)), FATES.index(Reason.NO_CONTENT))
        return fates

    @cached_property
    def verdicts(self) -> NDArray[np.int8]:
        cleaner = self._cleaner
        verdicts = cleaner.clients.facts["verdict"].to_numpy()[self._client_rows]
        if "agent" in self._records.columns:
            verdicts = np.maximum(verdicts, cleaner.agents.facts["verdict"].to_numpy()[self._agent_rows])
        spam = cleaner.addresses.facts["sends_robots"].to_numpy()[self._referrer_rows]
        verdicts[spam] = np.maximum(verdicts[spam], np.int8(Verdict.ROBOT_LISTED))
        return verdicts

    def requests(self) -> pl.DataFrame:
        """The rows to store, in REQUEST_SCHEMA, and their `log`."""
        kinds = self._kinds
        loads = (kinds == Kind.ASSET) | (kinds == Kind.ICON)
        rows = self._rows(np.flatnonzero((kinds != _NOT_KEPT) & ~loads))
        is_page = pl.col("kind") <= Kind.MISS
        pages = rows.with_columns(pl.when(is_page).then(pl.col("page", "agent")))
        return pl.concat([pages.select(*REQUEST_SCHEMA, "log"), self._loads(np.flatnonzero(loads))], how="diagonal")

    def sample_lines(self, rows: Rows) -> list[str]:
        _, paths, queries = names.split_addresses(self._records["target"].gather(rows).cast(pl.String))
        paths = names.tidy_paths(paths, ignore_case=False)
        method = pl.lit(self._records["method"].gather(rows))
        return self._rows(rows).select(sample_line(method, pl.lit(paths), pl.lit(queries))).to_series().to_list()

    def sample_views(self, limit: int) -> pl.DataFrame:
        """Views by what may be people, evenly spread, with their client and target as logged."""
        rows = np.flatnonzero((self.fates == 0) & ~self._excluded)
        rows = rows[:: len(rows) // limit + 1]
        return self._rows(rows).hstack(self._records.select("client", "target")[rows].cast(pl.String))

    @cached_property
    def _excluded(self) -> NDArray[np.bool_]:
        return np.array([verdict in VERDICT_REASONS for verdict in Verdict])[self.verdicts]

    @cached_property
    def _targets(self) -> NDArray[np.int8]:
        """What each address asks for, corrected by the type of the answer where that is logged."""
        targets = self._cleaner.addresses.facts["target"].to_numpy()[self._target_rows]
        if "content_type" in self._records.columns:
            answered = self._status == 200
            for target, pattern in _CONTENT_TYPES.items():
                targets[answered & (targets == Target.PAGE) & self._holds("content_type", pattern)] = target
        return targets

    @cached_property
    def _kinds(self) -> NDArray[np.int8]:
        targets, fates = self._targets, self.fates
        lost_downloads = (targets == Target.DOWNLOAD) & ((self._status == 404) | (self._status == 410))
        tests = {
            Kind.VIEW: fates == 0,
            # Nothing more needs to be known of a client that is excluded anyway.
            _NOT_KEPT: self._excluded,
            Kind.MISS: (fates == FATES.index(Reason.REDIRECT)) | (fates == FATES.index(Reason.ERROR)) | lost_downloads,
            Kind.ASSET: (targets == Target.ASSET) & (self._status < 400),
            Kind.ICON: targets == Target.ICON,
            Kind.ROBOTS_TXT: targets == Target.ROBOTS_TXT,
            Kind.PROBE: (targets == Target.PROBE) | ((targets == Target.ADMIN) & np.isin(self._status, (404, 406))),
        }
        return np.select(list(tests.values()), list(map(np.int8, tests)), np.int8(_NOT_KEPT))

    def _rows(self, rows: Rows) -> pl.DataFrame:
        target = self._cleaner.addresses.facts[self._target_rows[rows]]
        referrer = self._cleaner.addresses.facts.select("host", "referrer_key")[self._referrer_rows[rows]]
        logged_host = self._hosts(rows)
        return self._identities(rows).with_columns(
            target["page"],
            target["page_key"],
            referrer["referrer_key"],
            verdict=self.verdicts[rows],
            agent=self._cleaner.agents.facts["agent"].gather(self._agent_rows[rows]),
            host=logged_host.fill_null(target["host"]),
            host_claimed=logged_host.is_null() & target["host"].is_not_null(),
            status=self._status[rows].astype(np.int16),
            referrer_logged="referrer" in self._records.columns,
            referrer_host=referrer["host"],
        )

    def _loads(self, rows: Rows) -> pl.DataFrame:
        """Assets and icons, as one row for each visitor, minute, kind and referring host."""
        referrers = self._cleaner.addresses.facts.select("well_known", referrer_host="host")[self._referrer_rows[rows]]
        loads = self._identities(rows).with_columns(pl.col("time") // 60 * 60, referrers["referrer_host"])
        # An image shown in a search engine's results is no sign of a browser on this site.
        loads = loads.filter(~referrers["well_known"])
        # A cache outlives a session cookie, so the device is remembered too.
        devices = loads.drop_nulls("device").with_columns(visitor="device")
        return distinct_rows(pl.concat([loads, devices]).drop("device"))

    def _identities(self, rows: Rows) -> pl.DataFrame:
        cleaner = self._cleaner
        devices = pl.Series(
            cleaner.clients.facts["key"].to_numpy()[self._client_rows[rows]]
            ^ cleaner.agents.facts["key"].to_numpy()[self._agent_rows[rows]]
        )
        known = self._records.select("log", "time")[rows].with_columns(kind=self._kinds[rows])
        if not (cleaner.settings.session_cookie and "cookie" in self._records.columns):
            return known.with_columns(visitor=devices, device=pl.lit(None, pl.Int64))
        cookies = cleaner.cookies.look_up(self._records["cookie"].gather(rows))["key"]
        return known.with_columns(
            visitor=cookies.fill_null(devices), device=pl.when(cookies.is_not_null()).then(devices)
        )

    def _hosts(self, rows: Rows) -> pl.Series:
        if "host" not in self._records.columns:
            return pl.repeat(None, len(rows), dtype=pl.String, eager=True)
        return self._cleaner.hosts.look_up(self._records["host"].gather(rows))["host"]

    def _column(self, name: str) -> pl.Series:
        if name in self._records.columns:
            return self._records[name]
        return pl.repeat("", self._records.height, eager=True)

    def _holds(self, name: str, pattern: str) -> NDArray[np.bool_]:
        if name not in self._records.columns:
            return np.zeros(self._records.height, bool)
        return self._records[name].cast(pl.String).str.contains(pattern).fill_null(False).to_numpy()
