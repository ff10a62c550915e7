"""Common and combined logs, as Apache, nginx, ingress-nginx, Traefik, lighttpd and many others write them."""

from dataclasses import replace

import polars as pl

from weblogmine.engine.logs.clients import ADDRESS, ADDRESS_LIST, INTERNAL, IPV4
from weblogmine.engine.logs.columns import keep, on_distinct
from weblogmine.engine.logs.formats.template import Template

_NAME = r"[0-9.-]*[A-Za-z_*~][^ ,:]*"
_HOST = rf"(?:{_NAME}(?::[0-9]+)?|(?:{IPV4}|\[[0-9a-f:]+\]):[0-9]+)"
_PEERS = rf"(?:{ADDRESS_LIST}|{IPV4}:[0-9]+)"
# What may stand before the time. The first that fits is taken.
_BEFORE_TIME = (
    r"(?<client>[^ ,]+) - [^ ]+",
    rf"(?<host>{_HOST}) (?<client>{_PEERS})(?: .*)?",
    rf"(?<client>(?:{ADDRESS_LIST}|-) \(?(?:{ADDRESS_LIST}|-)\)?) - [^ ]+",
    rf"(?<client>{ADDRESS}) (?<host>{_NAME}\.[A-Za-z]+(?::[0-9]+)?)(?: -)? [^ ]+",
    rf"(?<host>{_HOST}) (?<client>{_NAME}|-) - [^ ]+",
    r"(?<client>[^ ,]+(?:, ?[^ ,]+)*)(?: - .+| [^ ]+ [^ ]+| -)?",
)
_ADDRESS_HINT = r'(?:^ |[="]|, |[Ff]or: )\[?(?:[0-9]{1,3}\.[0-9]+\.|[0-9a-fA-F]{0,4}:|unknown)'
_HOP = rf"\[?{ADDRESS}\]?(?::[0-9]+)?"
# Clients can put anything in front of what the proxies add.
_HOPS = rf'(?:[^ ",]+ ?, ?)*{_HOP}(?: ?, ?[^ ",]+)*'
# The server's own address is never a list, and its upstreams have ports.
_BARE_HOPS = rf"{ADDRESS}(?:, ?{ADDRESS})+"
_UPSTREAMS = rf"^(?:{INTERNAL[1:]}[0-9.]+:[0-9]+(?:, )?)+$"
# A site's name, unlike a machine's (web1.example.com, app.internal) or an upstream's, which has its own port.
_SITE = r"[A-Za-z-]+\.(?:[A-Za-z0-9-]+\.)*(?:[a-z]{2}|com|net|org|edu|gov|info|dev|app|shop|blog)(?::(?:80|443))?"
_FORWARDED_LABEL = "xff|forwarded(?:[_-]?for)?|fwd(?:[_-]?for)?|real[_-]?ip|connecting[_-]ip"
# Fields after the usual ones, known by their shape or label: name -> (hint, pattern).
_EXTRAS = {
    "labelled_hops": (_ADDRESS_HINT, rf'(?:^ "|(?i:{_FORWARDED_LABEL})(?:=|: ?)"?)({_HOPS})(?:"| |$)'),
    "hops": (r", ?[0-9a-fA-F]+[.:]", rf'(?:^ | ")({_BARE_HOPS})(?:"| |$)'),
    "relayed": (_ADDRESS_HINT, rf'(?:^ | ")({_HOP}(?:, ?[^ ",]+)*)(?:"| |$)'),
    "labelled_host": ("host=", r' (?:v|http_)?host="?([^ "]+)'),
    "site": (r"\.[a-z]{2}", rf'^ (?:"[-0-9a-f.:, ]*" )?"?({_SITE})(?:"| |$)'),
    "cookie": ('"[^ "=]+=', r'(?: |cookies?=)"([^ "=?/]+=[^"]*)"'),
    "purpose": ("prefetch|preview", r'[ "=]((?:prefetch|preview)(?:;[^ "]*)?)(?:"| |$)'),
}
_TRAEFIK_EXTRAS = r"^ [0-9]+ .* [0-9]+ms$"
_SECOND_REQUEST = r'[A-Z] [^ "]+ HTTP/[0-9.]+" [0-9]{3} '


def _derive(found: pl.DataFrame) -> pl.DataFrame:
    before_time, time = found["head"].str.splitn("[", 2).struct.unnest()
    who = on_distinct(before_time, read_who).with_columns(time=time.str.strip_chars_end("] "))
    found = keep(found.hstack(who), who["client"].is_not_null() & found["head"].str.ends_with("] "))
    return with_extras(found, read_extras(found["extra"])) if (found["extra"] != "").any() else found


def read_who(texts: pl.Series) -> pl.DataFrame:
    """The `client`, null if there is none, and perhaps the `host`, in each text before the time."""
    rest = texts.str.strip_chars().to_frame("who").with_row_index()
    answers: list[pl.DataFrame] = []
    for pattern in _BEFORE_TIME:
        tried = rest.hstack(rest["who"].str.extract_groups(f"^{pattern}$").struct.unnest())
        if not answers and not tried["client"].has_nulls():
            return tried.drop("index", "who")
        answers.append(tried.filter(tried["client"].is_not_null()))
        rest = rest.filter(tried["client"].is_null())
        if rest.is_empty():
            break
    return pl.concat([*answers, rest], how="diagonal").sort("index").drop("index", "who")


def read_extras(texts: pl.Series) -> pl.DataFrame:
    """What each text after the usual fields holds."""
    # A half-written line runs on into the next one.
    extras = {"runs_on": texts.str.contains(_SECOND_REQUEST), "by_traefik": texts.str.contains(_TRAEFIK_EXTRAS)}
    for name, (hint, pattern) in _EXTRAS.items():
        likely = texts.str.contains(hint)
        if likely.any():
            extras[name] = on_distinct(texts.set(~likely, None), lambda extra: extra.str.extract(pattern))  # noqa: B023
    return pl.DataFrame(extras)


def with_extras(found: pl.DataFrame, extras: pl.DataFrame) -> pl.DataFrame:
    found = keep(found.hstack(extras), ~extras["runs_on"])
    if "agent" in found and found["by_traefik"].any():
        # Traefik writes "-" for every header that it has not been told to keep.
        is_dropped = pl.col("by_traefik") & (pl.col("agent") == "-")
        found = found.with_columns(
            pl.when(~is_dropped | (pl.col(name) != "-")).then(name).alias(name) for name in ("agent", "referrer")
        )
    found = _or_else(_or_else(found, "host", "labelled_host"), "host", "site")
    return _forwarded_elsewhere(_or_else(found, "forwarded", "labelled_hops"))


def _or_else(found: pl.DataFrame, field: str, guess: str) -> pl.DataFrame:
    if guess not in found:
        return found
    return found.with_columns(pl.coalesce(name for name in (field, guess) if name in found).alias(field))


def _forwarded_elsewhere(found: pl.DataFrame) -> pl.DataFrame:
    if "forwarded" in found:
        found = found.with_columns(pl.when(~pl.col("forwarded").str.contains(_UPSTREAMS)).then("forwarded"))
    found = _or_else(found, "forwarded", "hops")
    if "relayed" not in found:
        return found
    # An address in any other place may be the server's own, so it counts only after a peer that is internal.
    behind_proxy = pl.col("client").str.contains(INTERNAL) & pl.col("relayed").is_not_null()
    if "forwarded" in found:
        behind_proxy &= pl.col("forwarded").is_null()
    return found.with_columns(
        pl.when(behind_proxy).then(pl.col("client") + "," + pl.col("relayed")).otherwise("client")
    )


def _derive_common(found: pl.DataFrame) -> pl.DataFrame:
    # With an odd number of quotes it is a combined line that was cut short.
    has_quotes = found["extra"].str.contains('"', literal=True).any()
    return _derive(keep(found, found["extra"].str.count_matches('"') % 2 == 0) if has_quotes else found)


_REQUEST = r'(?<head>.*)"(?<request>.*)" +(?<status>[0-9]{3}|-)'
_AGENT = r'"(?<agent>.*)"(?<extra>.*)'

COMBINED = Template("combined", rf'{_REQUEST} .*"(?<referrer>.*)" {_AGENT}', ('" "',), _derive)
FORWARDED_FIRST = replace(COMBINED, pattern=rf'"(?<forwarded>.*)"{COMBINED.pattern}', hints=('^"',))
# Traefik 1 leaves an empty referrer unquoted.
TRAEFIK_1 = Template("combined", rf"{_REQUEST} [0-9]+ (?<referrer>-) {_AGENT}", (' - "',), _derive)
COMMON = Template("common", rf"{_REQUEST} [0-9-]+(?<extra>| .*)", ('"',), _derive_common)
