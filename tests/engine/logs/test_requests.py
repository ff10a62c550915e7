import json
from dataclasses import asdict
from datetime import timedelta

import pytest

from tests.cleaning import parse
from tests.logs import BROWSER, NOON, line, visit
from weblogmine.engine.logs import distinct, requests
from weblogmine.engine.logs.masking import mask_line
from weblogmine.engine.logs.schema import REQUEST_SCHEMA, Kind


def test_every_line_has_a_fate():
    statuses = [line("/a", status=status) for status in (200, 206, 304, 301, 404, 500, 204)]
    others = [line(target) for target in ("/a.css", "/feed/", "/api/x", "/wp-login.php", "/robots.txt", "/.env")]
    summary, rows = parse([*statuses, *others, line("/a").replace("GET", "HEAD"), "junk\n"])
    once = ("redirect", "no_content", "asset", "feed", "api", "admin", "crawler_file", "probe", "method", "unreadable")
    assert summary.skipped == {"error": 2, **dict.fromkeys(once, 1)}
    assert summary.samples.keys() == summary.skipped.keys()
    assert summary.lines == 15
    assert rows.schema == REQUEST_SCHEMA
    assert rows.filter(kind=Kind.VIEW)["status"].to_list() == [200, 206, 304]
    assert rows.filter(kind=Kind.MISS)["status"].to_list() == [301, 404, 500]


def test_marked_prefetches_and_typed_answers_are_not_views():
    tails = ['"prefetch;prerender" "text/html"', '"-" "application/json"', '"-" "image/png"', '"-" "text/html"']
    server_format = (
        'log_format x \'$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
        '"$http_referer" "$http_user_agent" "$http_sec_purpose" "$sent_http_content_type"\';'
    )
    summary, rows = parse([f"{line('/a').strip()} {tail}\n" for tail in tails], server_format)
    assert summary.skipped == {"prefetch": 1, "api": 1, "asset": 1}
    assert len(rows.filter(kind=Kind.VIEW)) == 1


def test_nothing_private_is_kept():
    private = {"client": "203.0.113.77", "referrer": "https://mail.example.org/inbox/s3cr3t?q=s3cr3t"}
    targets = (
        "/a?token=s3cr3t",
        "/a.css?s3cr3t",
        "/feed;jsessionid=s3cr3t",
        "/password/reset/s3cr3t0a1b2c3d4e5f6a7b8c9",
    )
    lines = [line(target, status=status, **private) for target in targets for status in (200, 302)]
    lines += [line("/b", agent="WordPress/6; verifying pingback from 203.0.113.77"), lines[0][:-75] + "\n"]
    summary, rows = parse([*lines, lines[0].replace("Mar", "Xyz")])
    kept = json.dumps(asdict(summary)) + rows.write_json()
    assert "mail.example.org" in kept
    assert [secret for secret in ("203.0.113.77", "s3cr3t", "inbox") if secret in kept] == []


@pytest.mark.parametrize(
    "text",
    [
        "dial-7.secret.example.net - secret [10/Mar/2026:12:00",
        '2026/03/10 [error] 7#7: open() failed, client: 2001:db8::5ec, request: "GET /a?k=secret"',
        '{"ip": "198.51.100.23", "user": "secret", "cookie": ["secret"]',
        "mail secret@example.com from 2001:db8:0:0:0:0:0:5ec with sid=secret",
    ],
)
def test_unreadable_lines_are_masked(text):
    assert [word for word in ("secret", "5ec", "100.23") if word in mask_line(text)] == []


def test_pieces_are_bounded_and_forgetting_changes_nothing(monkeypatch):
    lines = [text for n in range(40) for text in visit([f"/p{n}", f"/q{n % 3}"], client=f"192.0.2.{n}")]
    _, whole = parse(lines)
    monkeypatch.setattr("weblogmine.engine.logs.lines.BATCH_LINES", 50)
    monkeypatch.setattr(distinct, "MAX_REMEMBERED", 5)
    monkeypatch.setattr(requests, "PIECE_ROWS", 30)
    _, rows = parse(lines)
    assert set(rows.rows()) == set(whole.rows())


@pytest.mark.parametrize(
    ("prefix", "spread", "sign"),
    [("10.0.0.", 2, "proxy"), ("172.70.1.", 60, "cloudflare"), ("10.0.0.", 60, ""), ("192.0.2.", 60, "")],
)
def test_a_proxy_that_hides_clients_is_noticed(prefix, spread, sign):
    lines = [line("/", client=f"{prefix}{n % spread}", agent=f"{BROWSER} {n}") for n in range(60)]
    assert parse(lines)[0].details["proxy"] == sign


def test_parameters_that_name_pages_are_suggested():
    lines = [
        line(f"/show?sku={n % 3}&visit={n}&utm_source={n % 2}&page=1", NOON + timedelta(seconds=n), f"192.0.2.{n}")
        for n in range(30)
    ]
    assert parse(lines)[0].details["parameters"] == {"sku": 30}
    assert parse(lines, page_parameters=("sku",))[0].details["parameters"] == {}
