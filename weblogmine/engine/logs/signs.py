"""What a log shows about how it was written: hints for the admin, on which no result depends."""

from collections import Counter
from ipaddress import ip_network
from typing import Any

import polars as pl

from weblogmine.engine.logs.clients import INTERNAL
from weblogmine.engine.logs.names import kept_parameters, split_addresses, split_parameters
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.logs.visitors import in_networks

MAX_SUGGESTIONS = 12

_CLOUDFLARE = (
    "173.245.48.0/20 103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 141.101.64.0/18 108.162.192.0/18 190.93.240.0/20 "
    "188.114.96.0/20 197.234.240.0/22 198.41.128.0/17 162.158.0.0/15 104.16.0.0/13 104.24.0.0/14 172.64.0.0/13 "
    "131.0.72.0/22 2400:cb00::/32 2606:4700::/32 2803:f800::/32 2405:b500::/32 2405:8100::/32 2a06:98c0::/29 "
    "2c0f:f248::/32"
)
# Tracking, searches, secrets and presentation.
_NAMES_NO_PAGE = (
    r"^(?:utm_|mc_|_|hsa_|pk_|mtm_|gad_)|clid$|token|key|secret|pass|auth|sess|mail|nonce|sig|redirect|return"
    r"|^(?:s|q|query|search|ref|referr?er|source|src|sid|code|state|v|ver|t|ts|sort|order|orderby|next|url|share|amp"
    r"|replytocom|gbraid|wbraid|srsltid|igshid|user|username|name|phone)$"
)


class Signs:
    """Fed samples of a log's page views, with their `client`, `agent`, `visitor`, `target` and `referrer_key`."""

    def __init__(self, settings: CleaningSettings) -> None:
        self._kept = kept_parameters(settings)
        self._counts: Counter[str] = Counter()
        self._parameters: Counter[str] = Counter()

    def add(self, views: pl.DataFrame) -> None:
        self._counts.update(views=views.height, agent=views["agent"].count(), referrer=views["referrer_key"].count())
        self._counts.update(_proxied(views))
        self._parameters.update(self._naming_parameters(views))

    def details(self) -> dict[str, Any]:
        views = self._counts["views"]
        return {
            "sampled_views": views,
            "has_agents": self._counts["agent"] > 0,
            "has_referrers": self._counts["referrer"] > 0,
            "proxy": next((proxy for proxy in ("cloudflare", "proxy") if self._counts[proxy] > 0.8 * views), ""),
            "parameters": dict(self._parameters.most_common(MAX_SUGGESTIONS)),
        }

    def _naming_parameters(self, views: pl.DataFrame) -> dict[str, int]:
        """Views by parameter, for those whose values, like pages, are several and shared between visitors."""
        queries = views.select("visitor", query=split_addresses(views["target"])["query"]).drop_nulls()
        if queries.is_empty():
            return {}
        name, shared = pl.col("name"), pl.col("visitors") > 1
        found = (
            split_parameters(queries)
            .group_by("name", "value")
            .agg(views=pl.len(), visitors=pl.col("visitor").n_unique())
            .group_by("name")
            .agg(pl.col("views").sum(), values=shared.sum(), shared_views=(pl.col("views") * shared).sum())
            .filter(pl.col("values") > 1, pl.col("shared_views") * 2 >= pl.col("views"), ~name.is_in(self._kept))
            .filter(name.str.contains(r"^[a-z][a-z0-9_.-]{0,29}$"), ~name.str.contains(_NAMES_NO_PAGE))
        )
        return dict(found.sort("name").select("name", "views").iter_rows())


def _proxied(views: pl.DataFrame) -> dict[str, int]:
    """Views from Cloudflare's addresses, and from addresses with more browsers than one client would have."""
    clients = views.group_by("client").agg(views=pl.len(), agents=pl.col("agent").n_unique())
    cloudflare = in_networks(clients["client"], [ip_network(network) for network in _CLOUDFLARE.split()])
    local = pl.col("client").str.contains(INTERNAL)
    busy = pl.col("views") >= 200
    crowded = (pl.col("agents") >= 20) | (local & ((pl.col("agents") >= 5) | (busy & (pl.len() <= 3))))
    return {
        "cloudflare": int(clients.filter(cloudflare)["views"].sum()),
        "proxy": int(clients.filter(crowded)["views"].sum()),
    }
