"""Finds the visitor's address among ports, proxies and forwarded-for lists."""

from functools import partial

import polars as pl

from weblogmine.engine.logs.columns import on_distinct, where

IPV4 = r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}"
_GROUP = "[0-9a-fA-F]{1,4}"
ADDRESS = rf"(?:{IPV4}|(?:{_GROUP}:){{7}}{_GROUP}|(?:{_GROUP}(?::{_GROUP})*)?::[0-9a-fA-F:.]*)"
ADDRESS_LIST = rf"(?:unknown, ?)*{ADDRESS}(?:, ?(?:{ADDRESS}|unknown))*"

# RFC 1918, loopback, link-local, CGNAT and ULA. Python's is_private also takes in the documentation ranges.
INTERNAL = (
    r"^(?:10\.|172\.(?:1[6-9]|2[0-9]|3[01])\.|192\.168\.|127\.|169\.254\.|100\.(?:6[4-9]|[7-9][0-9]|1[01][0-9]|12[0-7])\."
    r"|[0:]+:0*1$|fe[89ab][0-9a-f]:|f[cd][0-9a-f]{2}:)"
)


def resolve_clients(peers: pl.Series, forwarded: pl.Series | None = None) -> pl.Series:
    """The first forwarded address that is not internal, else the first forwarded one, else the peer. Null if none."""
    clients = where(peers, ~peers.str.contains(r"^[0-9][0-9.]*$"), partial(on_distinct, convert=_unusual_peers))
    if forwarded is None or forwarded.null_count() == len(forwarded):
        return clients
    return on_distinct(forwarded, _first_outside).fill_null(clients)


def _unusual_peers(texts: pl.Series) -> pl.Series:
    first = texts.str.to_lowercase().str.extract(r"^[ \[]*(?:::ffff:)?([^ ,%\]]+)")
    first = first.str.replace(r"^([^:]+):[0-9]+$", "${1}").replace("-", None)
    is_list = texts.str.contains("[ ,]")
    return _first_outside(texts.set(~is_list, None)).fill_null(first) if is_list.any() else first


def _first_outside(lists: pl.Series) -> pl.Series:
    addresses = lists.str.to_lowercase().str.replace_all(r"%(?:25)?20|::ffff:", " ").str.extract_all(ADDRESS)
    outside = addresses.list.filter(~pl.element().str.contains(INTERNAL))
    return outside.list.first().fill_null(addresses.list.first())
