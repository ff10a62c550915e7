from ipaddress import ip_network

import polars as pl
import pytest

from tests.reading import combined, row
from weblogmine.engine.logs.clients import resolve_clients

INTERNAL = [
    *map(ip_network, ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "169.254.0.0/16"]),
    *map(ip_network, ["100.64.0.0/10", "::1/128", "fe80::/10", "fc00::/7"]),
]


def test_the_edges_of_every_internal_range():
    edges = [address for net in INTERNAL for address in (net[0] - 1, net[0], net[-1], net[-1] + 1) if int(address)]
    lists = pl.Series([f"{address}, 192.0.2.1" for address in edges])
    expected = ["192.0.2.1" if any(address in net for net in INTERNAL) else str(address) for address in edges]
    assert resolve_clients(pl.Series(["10.0.0.1"] * len(edges)), lists).to_list() == expected


def test_peers_lose_ports_brackets_and_zones():
    expected = {
        "192.0.2.1:443": "192.0.2.1",
        "[2001:DB8::1]:443": "2001:db8::1",
        "2001:db8::1:443": "2001:db8::1:443",
        "::ffff:192.0.2.1": "192.0.2.1",
        "fe80::1%eth0": "fe80::1",
        "Host.Example.net": "host.example.net",
        "192-0-2-1.example.net:80": "192-0-2-1.example.net",
        "192.0.2.1.example.net": "192.0.2.1.example.net",
        "localhost, localhost": "localhost",
        "-": None,
        "": None,
    }
    assert resolve_clients(pl.Series(list(expected))).to_list() == list(expected.values())


@pytest.mark.parametrize(
    ("who", "extra", "client"),
    [
        ("10.0.0.5 - -", ' "10.1.1.1, 192.0.2.1, 198.51.100.2"', "192.0.2.1"),
        ("10.0.0.5 - -", ' "10.1.1.1, 10.2.2.2"', "10.1.1.1"),
        ("198.51.100.2 - -", ' "unknown, 2001:db8::1" rt=0.1', "2001:db8::1"),
        ("10.0.0.5 - -", ' "192.0.2.1:50123, 10.0.0.2:443"', "192.0.2.1"),
        ("10.0.0.5 - -", ' 0.004 "example.com" "192.0.2.1"', "192.0.2.1"),
        ("10.0.0.5 - -", " 192.0.2.1, 10.0.0.2", "192.0.2.1"),
        ("10.0.0.5 - -", " rt=0.1 xff=192.0.2.1", "192.0.2.1"),
        ("10.0.0.5 - -", ' "[2001:db8::1]:443"', "2001:db8::1"),
        ("10.0.0.5 - -", " X-Forwarded-For: 192.0.2.1", "192.0.2.1"),
        ("10.0.0.5 - -", " 192.168.1.7, 10.0.0.2", "192.168.1.7"),
        ("198.51.100.2 - -", ' "192.0.2.1:50123"', "192.0.2.1"),
        ("198.51.100.2 - -", ' "junk, 192.0.2.1, more"', "192.0.2.1"),
        ("198.51.100.2 - -", ' 0.004 "192.0.2.1, 10.0.0.2"', "192.0.2.1"),
        ("192.0.2.1 - -", ' "10.0.0.9:8080, 10.0.0.8:8080"', "192.0.2.1"),
        ("192.0.2.1 - -", ' "-"', "192.0.2.1"),
        ("192.0.2.1 - -", ' "-" "10.0.0.9:8080"', "192.0.2.1"),
        ("192.0.2.1 - -", ' "-" "10.0.0.9"', "192.0.2.1"),
        ("192.0.2.1 - -", " 10.0.0.9", "192.0.2.1"),
        ("192.0.2.1 - -", ' server="198.51.100.2"', "192.0.2.1"),
        ("192.0.2.1 - -", ' "12:00:00"', "192.0.2.1"),
        ("10.0.0.2, 192.0.2.1 - -", "", "192.0.2.1"),
        ("192.0.2.1, 10.0.0.2 10.0.0.3 - -", "", "192.0.2.1"),
        ("- 192.0.2.1 - -", "", "192.0.2.1"),
        ("10.0.0.3 (192.0.2.1) - -", "", "192.0.2.1"),
        ('"10.0.0.2, 192.0.2.1" 10.0.0.3 - -', "", "192.0.2.1"),
        ("172.17.0.2:80 192.0.2.1 - -", "", "192.0.2.1"),
        ("example.com:80 reader.example.net - -", "", "reader.example.net"),
    ],
)
def test_the_client_of_a_combined_line(who, extra, client):
    assert row(combined(who=who, extra=extra))["client"] == client
