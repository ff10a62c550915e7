"""What an agent and an address say about who is asking."""

import re
import socket
from collections.abc import Sequence
from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_network

import numpy as np
import polars as pl

from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.logs.masking import mask_agents
from weblogmine.engine.logs.names import mended
from weblogmine.engine.logs.schema import Verdict
from weblogmine.engine.logs.settings import CleaningSettings

# Words that people's phones, browsers and apps share with robots.
_HARMLESS = (
    r"(?i-u)cubot|sogou(?:mobilebrowser|mse|search)|\bviber/|metaiab facebook|panasonic|viewsonic|\bfluid/|\bsonic/\d"
    r"|android [\d.]+; [\w ]+ bot\b|\b(?:tal|ab|ca)bot\b|smart monitor"
)
_ROBOT_WORDS = (
    r"(?i-u)bot\b|bot[/_-]|robot|crawl|spider|scrap(?:er|ing)|fetcher|monitor|uptime|scanner|checker|validator|headless"
    r"|https?://|\bwww\.|\w@[\w-]+\.[a-z]|^(?:java|php|ruby|perl|python|node|dart|go-http|wordpress|kube-probe)\b"
    r"|^mozilla/\d\.\d \(compatible;? ?\)$|powershell/|cypress/|jsdom/|prerender|page speed"
    r"|\bqt/4\.|\bsplash safari|cfnetwork/|trident/5\.0;  trident/"
)
_BROWSER = r"^(?:Mozilla/\d\.\d+ ?[(\[]|Opera/|Lynx/|E?Links|w3m/|Dillo/|NetSurf/|UCWEB|Nokia|BlackBerry|SAMSUNG)"
# A common line with two quoted fields at its end looks like a combined one. Such values must not split a visitor.
_NO_AGENT = r"^(?:[0-9a-f.:, -]+|HIT|MISS|BYPASS|EXPIRED|STALE|UPDATING|REVALIDATED)$"
_IPV4_IN_IPV6 = bytes(10) + b"\xff\xff"


def describe_agents(agents: pl.Series, settings: CleaningSettings) -> pl.DataFrame:
    """For each distinct agent: its `key`, `verdict` and the `agent` text to store."""
    agents, agent = agents.str.replace(_NO_AGENT, ""), pl.col("agent")
    pieces, pattern = _robot_list()
    telling = agent.str.replace_all(_HARMLESS, "")
    robot = telling.str.contains_any(pieces) | telling.str.contains(pattern) | telling.str.contains(_ROBOT_WORDS)
    verdict = pl.coalesce(
        *(pl.when(_holds_any(agent, entries)).then(verdict.value) for verdict, entries in _overrules(settings)),
        pl.when(robot).then(Verdict.ROBOT_AGENT.value),
        pl.when(agent.str.contains(_BROWSER)).then(Verdict.BROWSER.value),
        Verdict.ODD_AGENT.value,
    )
    # IIS writes a space as a plus, and one browser must be one visitor in every server's log.
    keys = stable_hashes("agent " + agents.str.replace_all("+", " ", literal=True), settings.visitor_key)
    return (
        pl.LazyFrame({"agent": agents, "key": keys})
        .select(
            "key",
            verdict=verdict.cast(pl.Int8),
            agent=pl.when(agent != "").then(mask_agents(agent)),
        )
        .collect()
    )


def describe_addresses(clients: pl.Series, settings: CleaningSettings) -> pl.DataFrame:
    """For each distinct address or host name: its `key` and `verdict`."""
    clients = mended(clients.str.to_lowercase(), ":", _one_spelling)
    verdicts = np.full(len(clients), Verdict.BROWSER, np.int8)
    for verdict, entries in reversed(_overrules(settings)):
        if networks := [network for entry in entries if (network := as_network(entry))]:
            verdicts[in_networks(clients, networks)] = verdict
    return pl.DataFrame({"key": stable_hashes(clients, settings.visitor_key), "verdict": verdicts})


def cookie_keys(cookies: pl.Series, settings: CleaningSettings) -> pl.DataFrame:
    """For each distinct Cookie header, the `key` of its session cookie, or null. A bare value is taken as it is."""
    named = cookies.str.extract(rf'(?:^|[;,][ +]*|%20){pl.escape_regex(settings.session_cookie)}="?([^;,"\s]+)')
    values = named.fill_null(cookies.str.extract(r"^([^=;\s]+=*)$"))
    keys = stable_hashes("cookie " + values.fill_null(""), settings.visitor_key)
    return pl.select(key=pl.when(values.is_not_null()).then(keys))


def as_network(entry: str) -> IPv4Network | IPv6Network | None:
    try:
        return ip_network(entry, strict=False)
    except ValueError:
        return None


def in_networks(clients: pl.Series, networks: Sequence[IPv4Network | IPv6Network]) -> np.ndarray:
    packed = np.array([_packed(client) for client in clients.to_list()], dtype="S16")
    inside = np.zeros(len(clients), bool)
    for network in networks:
        inside |= (packed >= _packed(str(network[0]))) & (packed <= _packed(str(network[-1])))
    return inside


def _overrules(settings: CleaningSettings) -> list[tuple[Verdict, tuple[str, ...]]]:
    """Strongest first."""
    return [
        (Verdict.STAFF, settings.staff),
        (Verdict.PERSON, settings.always_people),
        (Verdict.ROBOT_LISTED, settings.always_robots),
    ]


def _holds_any(agent: pl.Expr, entries: Sequence[str]) -> pl.Expr:
    """An entry in quotes is a whole agent, as it is shown; any other is a piece of one."""
    whole = [entry[1:-1] for entry in entries if len(entry) > 2 and entry[0] == entry[-1] == '"']
    pieces = [entry for entry in entries if entry and not as_network(entry)]
    if not pieces:
        return pl.lit(False)
    return mask_agents(agent).is_in(whole) | agent.str.contains_any(pieces, ascii_case_insensitive=True)


@cache
def _robot_list() -> tuple[list[str], str]:
    """The maintained list as plain pieces and one pattern, since a pattern of it all is slow to compile."""
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA

    pieces, patterns = [], []
    for robot in CRAWLER_USER_AGENTS_DATA:
        if re.fullmatch(r"(?:[^\\\[\](){}^$*+?|]|\\\W)*", robot["pattern"]):
            pieces.append(robot["pattern"].replace("\\", ""))
        else:
            patterns.append(robot["pattern"])
    return pieces, "|".join(patterns)


def _packed(client: str) -> bytes:
    """Sixteen bytes that sort as addresses do; none for a host name."""
    try:
        if ":" in client:
            return socket.inet_pton(socket.AF_INET6, client)
        return _IPV4_IN_IPV6 + socket.inet_pton(socket.AF_INET, client)
    except (OSError, ValueError):
        return b""


def _one_spelling(client: str) -> str:
    packed = _packed(client)
    return socket.inet_ntop(socket.AF_INET6, packed).removeprefix("::ffff:") if packed else client
