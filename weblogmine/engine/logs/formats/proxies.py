"""The text formats of load balancers, proxies and object stores."""

from dataclasses import replace

import polars as pl

from weblogmine.engine.logs.clients import ADDRESS_LIST
from weblogmine.engine.logs.columns import on_distinct
from weblogmine.engine.logs.formats.template import Template

# HAProxy does not say which headers it captured, so they are known by their shape.
_CAPTURES = {
    "forwarded": ADDRESS_LIST,
    "host": r"(?:[A-Za-z0-9-]+\.)+[A-Za-z]+(?::[0-9]+)?",
    "referrer": r"[a-z-]+://[^|}]*",
    "agent": r"[A-Za-z][^|/:=]*/v?[0-9][^|}]*",
}


def _without_port(found: pl.DataFrame) -> pl.DataFrame:
    """These formats always give a port, even after an IPv6 address with no brackets."""
    return found.with_columns(pl.col("client").str.strip_chars_end("0123456789").str.strip_suffix(":"))


def _haproxy(found: pl.DataFrame) -> pl.DataFrame:
    if found["field_0"].str.ends_with("} ").any():
        captures = found["field_0"].str.splitn(" {", 3).struct[1]
        found = found.hstack(on_distinct(captures, _captured_headers))
    return _without_port(found)


def _captured_headers(captures: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({name: captures.str.extract(rf"(?:^|\|)({shape})[|}}]") for name, shape in _CAPTURES.items()})


def _s3(found: pl.DataFrame) -> pl.DataFrame:
    return found.with_columns(host=pl.col("extra").str.splitn(" ", 8).struct[6])


def _skip(fields: int) -> str:
    return "[^ ]+ " * fields


_REQUEST = '"(?<request>.*)"'
_BALANCER = rf'(?<time>[^ ]+) {_skip(1)}(?<client>[^ ]+) {_skip(4)}(?<status>[0-9]+|-) .*{_REQUEST} "(?<agent>.*)".*'
_ENVOY = rf"\[(?<time>[^\]]+)\] {_REQUEST} (?<status>[0-9]+) .*"
_ENVOY_HEADERS = '"(?<forwarded>.*)" "(?<agent>.*)" ".*" "(?<host>.*)" ".*"'

ALB = Template("alb", _skip(1) + _BALANCER, ("^(?:https?|h2|grpcs?|wss?) [0-9]",), _without_port)
ELB = Template("elb", _BALANCER, ("^[0-9-]{10}T[^ ]+Z ",), _without_port)
# Before 2015 the request was the last field.
EARLY_ELB = replace(ELB, pattern=_BALANCER.partition(_REQUEST)[0] + _REQUEST)
S3 = Template(
    "s3",
    rf"{_skip(2)}\[(?<time>[^\]]+)\] (?<client>[^ ]+) .*{_REQUEST} (?<status>[0-9]+|-) .*"
    r'"(?<referrer>.*)" "(?<agent>.*)"(?<extra>.*)',
    (r"^[0-9a-f]{8,} [a-z0-9][^ ]* \[",),
    _s3,
)
HAPROXY = Template(
    "haproxy",
    rf"(?<client>[^ ]+) \[(?<time>[^\].]+)(?:\.[0-9]+)?\] {_skip(3)}(?<status>-?[0-9]+) .*{_REQUEST}.*",
    (r"^[^ ]+:[0-9a-z]+ \[[0-9]",),
    _haproxy,
)
ENVOY = Template("envoy", rf"{_ENVOY}{_ENVOY_HEADERS}.*", (r"^\[[0-9]{4}-",))
ISTIO = Template(
    "istio",
    rf'{_ENVOY}".*" [0-9].*{_ENVOY_HEADERS} {_skip(3)}(?<client>[^ ]+).*',
    (r"^\[[0-9]{4}-", '" [0-9]+ [0-9]+ [0-9]+ [0-9-]+ "'),
    _without_port,
)
NGINX_PROXY_MANAGER = Template(
    "nginx-proxy-manager",
    r"\[(?<time>[^\]]+)\] (?:.* )?(?<status>[0-9]{3}) - (?<method>[A-Z]+) https? (?<host>[^ ]+) "
    r'"(?<target>.*)" \[Client (?<client>[^\]]+)\] .*"(?<agent>.*)" "(?<referrer>.*)".*',
    (r"^\[[0-9]{2}/",),
)
