import io
import json
import random

import pytest

from tests.reading import AGENT, NOON, REFERRER, combined, read, row
from weblogmine.engine.logs import lines as line_reader
from weblogmine.engine.logs.reader import read_log

BASE = {"time": NOON, "client": "192.0.2.1", "method": "GET", "target": "/a?b=1", "status": 200}
FULL = {**BASE, "referrer": REFERRER, "agent": AGENT}
HOSTED = {**FULL, "host": "example.com"}
NO_REFERRER = {**BASE, "agent": AGENT, "host": "example.com"}
ABSOLUTE = {**BASE, "target": "https://example.com:443/a?b=1", "agent": AGENT}
REQUEST = '"GET /a?b=1 HTTP/1.1"'
CLOCK, ISO = "10/Mar/2026:12:00:00", "2026-03-10T12:00:00.123456Z"
LINE = combined("/a?b=1")
ELB = f'{ISO} lb 192.0.2.1:2817 10.0.0.1:80 0.1 0.1 0.1 200 502 0 29 "GET {ABSOLUTE["target"]} HTTP/1.1" "{AGENT}" - -'
HAPROXY = f"192.0.2.1:33317 [{CLOCK}.655] in~ static/s1 10/0/30/69/109 200 2750 - - ---- 1/1/1/1/0 0/0"
CADDY = {
    "request": {
        "remote_ip": "10.0.0.1",
        "client_ip": "192.0.2.1",
        "method": "GET",
        "host": "example.com",
        "uri": "/a?b=1",
        "headers": {"User-Agent": [AGENT], "Referer": [REFERRER]},
    },
    "status": 200,
}
IIS = f"2026-03-10 12:00:00 10.0.0.1 GET /a b=1 443 - 192.0.2.1 {AGENT.replace(' ', '+')} {REFERRER} 200 0 0 15"
CLOUDFRONT = (
    f"2026-03-10 12:00:00 LAX1 392 192.0.2.1 GET d1.cloudfront.net /a 200 {REFERRER} {AGENT.replace(' ', '%20')} b=1 - "
    "Hit id== example.com https 23 0.001 - TLSv1.2"
).replace(" ", "\t")


def dumps(**fields):
    return json.dumps(fields, separators=(",", ":"))


# fmt: off
SAMPLES = {
    "combined": (LINE, FULL),
    "common": (f"192.0.2.1 - frank [{CLOCK} +0000] {REQUEST} 200 -", BASE),
    "common with a duration": (f'192.0.2.1 - - [{CLOCK} +0000] {REQUEST} 200 5 0.2 "x"', BASE),
    "vhost": (f"example.com:443 {LINE}", {**FULL, "host": "example.com:443"}),
    "vhost without port": (f"example.com {LINE}", HOSTED),
    "lighttpd": (combined("/a?b=1", who="192.0.2.1 example.com -"), HOSTED),
    "user with a space": (combined("/a?b=1", who="192.0.2.1 - Ada L"), FULL),
    "empty user": (combined("/a?b=1", who='192.0.2.1 - ""'), FULL),
    "fields before the referrer": (LINE.replace(" 512 ", " 512 830 0.01 "), FULL),
    "tabs": (f'192.0.2.1\t-\t-\t[{CLOCK} +0000]\t{REQUEST}\t200\t5\t"{REFERRER}"\t"{AGENT}"', FULL),
    "labelled extras": (f'{LINE} rt=0.1 host="example.com" ua="10.0.0.9:80" "sid=7; a=b" "prefetch;prerender"',
        {**HOSTED, "cookie": "sid=7; a=b", "purpose": "prefetch;prerender"}),
    "ingress-nginx": (f"{LINE} 402 0.004 [shop-80] [] 10.1.0.8:8080 512 0.004 200 7f3a", FULL),
    "old ingress-nginx": (combined("/a?b=1", who="10.0.0.1 - [192.0.2.1] - -", extra=" 402 0.004 [shop-80]"), FULL),
    "traefik": (f'{LINE} 81 "web@docker" "http://172.18.0.3:80" 4ms', FULL),
    "traefik 1": (LINE.replace(f'"{REFERRER}"', "-") + ' 81 "web" "http://172.18.0.3" 4ms', {**BASE, "agent": AGENT}),
    "nginx proxy manager": (f'[{CLOCK} +0000] - 200 200 - GET https example.com "/a?b=1" [Client 192.0.2.1] [Length 5] '
        f'[Gzip -] [Sent-to 10.0.0.2] "{AGENT}" "{REFERRER}"', HOSTED),
    "elb": (ELB, ABSOLUTE),
    "alb": (f'h2 {ELB} arn:aws:x "Root=1" "example.com" "-" 0', ABSOLUTE),
    "alb over IPv6": (f"https {ELB}".replace("192.0.2.1", "2001:db8::17"), {**ABSOLUTE, "client": "2001:db8::17"}),
    "s3": (f'{"ab" * 32} site [{CLOCK} +0000] 192.0.2.1 - 3E57 WEBSITE.GET.OBJECT a {REQUEST} 200 - 113 113 7 6 '
        f'"{REFERRER}" "{AGENT}" - s9lz= - - - example.com - - -', HOSTED),
    "haproxy": (f"{HAPROXY} {REQUEST}", BASE),
    "haproxy with captures": (f"{HAPROXY} {{{AGENT}|example.com|{REFERRER}}} {{text/html}} {REQUEST}", HOSTED),
    "haproxy's httpslog": (f"{HAPROXY} {REQUEST} 0/0/0/0/0 example.com/TLSv1.3/TLS_AES_256_GCM_SHA384", BASE),
    "envoy": (f'[{ISO}] {REQUEST} 200 - 0 5 2 1 "192.0.2.1" "{AGENT}" "id" "example.com" "10.0.2.1:80"', NO_REFERRER),
    "istio": (f'[{ISO}] {REQUEST} 200 - via_upstream - "-" 0 135 4 4 "-" "{AGENT}" "id" "example.com" "10.4.1.2:80" '
        "outbound|80||web 10.4.1.3:37652 10.0.4.1:80 192.0.2.1:46520 - default", NO_REFERRER),
    "iis without its header": (IIS, FULL),
    "cloudfront without its header": (CLOUDFRONT, HOSTED),
    "caddy": (dumps(level="info", ts=NOON + 0.5, logger="http.log.access.log0", **CADDY), HOSTED),
    "caddy's console": (f"2026/03/10 12:00:00.5\t\x1b[34mINFO\x1b[0m\thttp.log.access.log0\thandled request\t"
        f"{json.dumps(CADDY)}", HOSTED),
    "traefik json": (dumps(ClientAddr="192.0.2.1:5", DownstreamStatus=200, OriginStatus=0, RequestHost="example.com",
        RequestMethod="GET", RequestPath="/a?b=1", StartUTC=ISO, **{"request_User-Agent": AGENT}), NO_REFERRER),
    "traefik json with a header of JSON": (dumps(ClientHost="192.0.2.1", DownstreamStatus=200, RequestMethod="GET",
        RequestPath="/a?b=1", StartUTC=ISO, msg="", **{"request_Cf-Visitor": '{"scheme":"https"}'}), BASE),
    "cloudflare": (dumps(ClientIP="192.0.2.1", ClientRequestHost="example.com", ClientRequestMethod="GET",
        ClientRequestPath="/a", ClientRequestURI="/a?b=1", ClientRequestReferer=REFERRER, ClientRequestUserAgent=AGENT,
        EdgeResponseStatus=200, EdgeStartTimestamp=NOON * 10**9 + 999_999_999), HOSTED),
    "google cloud": (dumps(httpRequest={"requestMethod": "GET", "requestUrl": ABSOLUTE["target"], "status": 200,
        "userAgent": AGENT, "remoteIp": "192.0.2.1"}, receiveTimestamp="2026-03-10T12:00:09Z", timestamp=ISO),
        ABSOLUTE),
    "nginx json": (json.dumps({"time_local": f"{CLOCK} +0000", "remote_addr": "192.0.2.1", "request": REQUEST[1:-1],
        "status": "200", "http_referer": REFERRER, "http_user_agent": AGENT, "http_x_forwarded_for": ""}), FULL),
    "json with the query apart": (dumps(ts=NOON * 1000, ip="192.0.2.1", method="GET", path="/a", query="?b=1",
        statusCode=200, message='said "status": 500, "path": "/b"'), BASE),
    "json with escapes": (dumps(**FULL).replace("/", "\\/").replace("=", "\\u003d").replace("target", "uri"), FULL),
    "elastic common schema": (dumps(**{"@timestamp": ISO}, client={"ip": "192.0.2.1"}, url={"original": "/a?b=1"},
        http={"request": {"method": "GET", "referrer": REFERRER}, "response": {"status_code": 200}},
        user_agent={"original": AGENT}), FULL),
    "cloudfront json": (dumps(date="2026-03-10", time="12:00:00", **{"x-edge-location": "LAX1", "c-ip": "192.0.2.1",
        "cs-method": "GET", "cs-uri-stem": "/a", "cs-uri-query": "b=1", "sc-status": "200", "cs(Referer)": "-",
        "cs(User-Agent)": AGENT.replace(" ", "%20"), "x-host-header": "example.com"}), NO_REFERRER),
    "json with the date apart": (dumps(date="2026-03-10", time="12:00:00", ip="192.0.2.1", method="GET", url="/a?b=1",
        status=200.0), BASE),
    "early elb": (ELB.partition(' "Moz')[0], {**BASE, "target": ABSOLUTE["target"]}),
    "site last": (LINE + ' "-" "example.com" 0.004', HOSTED),
    "machine last": (LINE + ' "web1.example.com"', FULL),
    "other spellings": (dumps(Timestamp=ISO, time=0.004, remote_addr="", SourceIP="192.0.2.1", Method="GET",
        requestURI="/a?b=1", StatusCode=200, httpUserAgent=AGENT, Referrer=REFERRER), FULL),
    "json with values lined up": (f'{{ "time" :   "{ISO}", "ip":\t"192.0.2.1", "method":  "GET", "uri":     "/a?b=1", '
        '"status":    200 }', BASE),
    "opentelemetry": (dumps(timestamp=ISO, **{"client.address": "192.0.2.1", "http.request.method": "GET",
        "url.path": "/a", "url.query": "b=1", "http.response.status_code": 200, "server.address": "example.com",
        "user_agent.original": AGENT}), NO_REFERRER),
    "cloudfront json with few fields": (dumps(**{"timestamp(ms)": f"{NOON}123", "c-ip": "192.0.2.1", "sc-status": "200",
        "cs-method": "GET", "cs-uri-stem": "/a", "cs-uri-query": "b=1", "cs(User-Agent)": AGENT.replace(" ", "%20"),
        "x-host-header": "example.com"}), NO_REFERRER),
    "fluentd": (dumps(time=NOON, host="192.0.2.1", method="GET", path="/a?b=1", code="200"), BASE),
    "envoy gateway": (dumps(start_time=ISO, method="GET", response_code=200, downstream_remote_address="192.0.2.1:5",
        **{":authority": "example.com", "x-envoy-origin-path": "/a?b=1", "user-agent": AGENT, "x-forwarded-for": None}),
        NO_REFERRER),
}
WRAPPERS = {
    "none": lambda line: line,
    "syslog": lambda line: f"Mar  9 12:00:00 web1 nginx[812]: {line}",
    "syslog with priority": lambda line: f"<190>Mar 10 12:00:00 web1 nginx: {line}",
    "rsyslog": lambda line: f"2026-03-11T01:02:03.123456+01:00 web1 docker/web[1]: {line}",
    "journalctl -o short-iso": lambda line: f"2026-03-11T01:02:03+0100 web1 caddy[7]: {line}",
    "RFC 5424": lambda line: f'<134>1 2026-03-11T01:02:03Z web1 nginx 8 - [meta a="b"] {line}',
    "docker": lambda line: dumps(log=line + "\n", stream="stdout", time="2026-03-11T01:02:03Z").replace("?", "\\u003f"),
    "compose": lambda line: f"web-1  | {line}",
    "compose in colour, with times": lambda line: f"\x1b[36mweb_1  |\x1b[0m 2026-03-11T01:02:03.123456789Z {line}",
    "RFC 5424 over TCP": lambda line: f'212 <134>1 {ISO} web1 nginx 8 - [meta a="b\\]"] {line}',
    "busybox": lambda line: f"Mar 10 12:00:01 web1 local7.info nginx: {line}",
    "journalctl -o short-full": lambda line: f"Tue 2026-03-10 12:00:01 UTC web1 caddy[7]: {line}",
    "compact journal": lambda line: dumps(_PID="7", MESSAGE=line),
    "message inside an object": lambda line: dumps(data={"message": line}, tags=["a", "b"]),
    "cri": lambda line: f"2026-03-11T01:02:03.1234Z stdout F {line}",
    "kubectl": lambda line: f"[pod/web-7d/nginx] {line}",
    "journalctl -o json": lambda line: json.dumps({"_PID": "7", "MESSAGE": line}),
    "fluent bit": lambda line: dumps(date=NOON + 99.5, stream="stdout", log=line, kubernetes={"host": "node"}),
}
# fmt: on


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_read(name):
    line, expected = SAMPLES[name]
    assert row(line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (LINE.replace(f"[{CLOCK} +0000]", ISO), FULL),
        (LINE.replace("] ", "] example.com "), HOSTED),
        (f"2026-03-11T01:02:03+00:00\tdocker.web\t{dumps(source='stdout', log=LINE)}", FULL),
        (f'{HAPROXY} "GET /a?b=1', BASE),
        (LINE.replace(" 200 512 ", ' "200" "512" '), FULL),
    ],
)
def test_small_departures_from_a_format(line, expected):
    assert row(line) == expected


def test_a_line_survives_wherever_the_one_before_it_was_cut():
    whole = combined("/whole", who="198.51.100.2 - -")
    # After "HTTP/1." nobody can tell whose digit comes next.
    cuts = [LINE[:end] for end in range(LINE.index("[") + 1, len(LINE)) if not LINE[:end].endswith("HTTP/1.")]
    rows = read(cut + whole for cut in cuts).rows
    found = [row["client"] for row in rows if row["target"] == "/whole"]
    assert found == ["198.51.100.2"] * len(cuts)


def canonical(rows):
    return sorted(sorted((name, value) for name, value in row.items() if value is not None) for row in rows)


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_all_formats_mixed_in_one_wrapper_among_error_lines(wrapper):
    error = '2026/03/10 12:00:01 [error] 8#8: *9 open() "/x" failed, client: 192.0.2.1, request: "GET /x HTTP/1.1"'
    lines = [text for line, _ in SAMPLES.values() for text in (line, error)]
    reading = read(map(WRAPPERS[wrapper], lines))
    assert canonical(reading.rows) == canonical(expected for _, expected in SAMPLES.values())
    assert reading.skipped == {"error_message": len(SAMPLES)}


@pytest.mark.parametrize("seed", range(3))
def test_a_line_gives_the_same_row_whatever_its_neighbours_and_the_chunk_size(seed, monkeypatch):
    rng = random.Random(seed)
    lines = [rng.choice(list(WRAPPERS.values()))(line) for line, _ in rng.choices(list(SAMPLES.values()), k=25)]
    lines += [line[: rng.randrange(len(line))] for line in lines[:15]]
    rng.shuffle(lines)
    lines.append(LINE)
    whole = read(lines)
    monkeypatch.setattr(line_reader, "CHUNK_BYTES", 500)
    in_pieces = read(lines)
    assert canonical(in_pieces.rows) == canonical(whole.rows)
    assert in_pieces.skipped == whole.skipped
    assert len(whole.rows) + whole.skipped.total() == len(lines)


def test_an_agent_that_is_not_logged_differs_from_an_empty_one():
    request = {"time": NOON, "ip": "192.0.2.1", "method": "GET", "status": 200}
    rows = read([dumps(**request, uri="/empty", agent=""), dumps(**request, uri="/absent")]).rows
    assert {row["target"]: "agent" in row for row in rows} == {"/empty": True, "/absent": False}


def test_headers_that_a_proxy_withholds_count_as_not_logged():
    traefik = f'192.0.2.1 - - [{CLOCK} +0000] {REQUEST} 200 5 "-" "-" 81 "web@docker" "http://172.18.0.3:80" 4ms'
    assert read([traefik]).rows == [BASE]
    assert row(SAMPLES["caddy"][0].replace('"Referer"', '"Cookie":["REDACTED"],"Referer"')) == HOSTED


@pytest.mark.parametrize(
    ("logged", "target"),
    [("/a b c", "/a b c"), (r"/caf\xc3\xa9", "/caf%c3%a9"), (r"/\"a\"", "/%22a%22"), ("http://a.b/c", "http://a.b/c")],
)
def test_awkward_targets(logged, target):
    assert row(combined(logged))["target"] == target


@pytest.mark.parametrize(("logged", "agent"), [(r"8\" Tab", '8" Tab'), (r"8\x22", '8"'), ("a\\\\", "a\\")])
def test_escapes_in_an_agent(logged, agent):
    assert row(combined(agent=logged))["agent"] == agent


def test_json_text_survives_its_escapes():
    agent = 'é "😀" \\ \\n'
    line = dumps(time=NOON, ip="192.0.2.1", method="GET", uri="/", status=200, agent=agent)
    assert row(line)["agent"] == row(WRAPPERS["docker"](line))["agent"] == agent
    assert row(line.replace("\\ude00", ""))["target"] == "/"


@pytest.mark.parametrize("size", [150, 10_000])
def test_indented_json_as_google_cloud_and_jq_save_it(size, monkeypatch):
    monkeypatch.setattr(line_reader, "CHUNK_BYTES", size)
    entries = [json.loads(SAMPLES[name][0]) for name in ("google cloud", "caddy", "google cloud")]
    for text in (json.dumps(entries, indent=2), "\n".join(json.dumps(entry, indent=2) for entry in entries)):
        assert canonical(read(text.encode()).rows) == canonical([ABSOLUTE, HOSTED, ABSOLUTE])


def test_w3c_fields_may_change_between_lines_and_chunks(monkeypatch):
    lines = [
        "#Software: Microsoft Internet Information Services 10.0",
        "#Fields: date time c-ip cs-method cs-uri-stem sc-status",
        *["2026-03-10 12:00:00 192.0.2.1 GET /My+Page 200"] * 9,
        "#Date: 2026-03-10 00:00:00",
        "#Fields: sc-status time cs-uri-stem cs-uri-query cs-method c-ip X-Forwarded-For",
        *["200 12:00:00 /a b=1 GET 10.0.0.1 10.0.0.2,+192.0.2.1:5000"] * 9,
    ]
    for size in (70, 10_000):
        monkeypatch.setattr(line_reader, "CHUNK_BYTES", size)
        reading = read(lines)
        assert reading.rows == [{**BASE, "target": "/My%20Page"}] * 9 + [BASE] * 9
        assert reading.skipped == {"header": 4}


def test_w3c_with_quotes_padding_and_an_offset():
    fields = "#Fields:  date  time  c-ip  cs-method  cs-uri  sc-status  cs(User-Agent)"
    line = f'2026-03-10  04:00:00   "192.0.2.1" GET /a?b=1 200 "{AGENT}"'
    assert row("#GMT-Offset: -0800", fields, line) == {**BASE, "agent": AGENT}


def test_cloudfront_escapes_are_undone_once():
    assert row(CLOUDFRONT.replace("/a\t", "/a%2520b\t").replace("%20", "%2520")) == {**HOSTED, "target": "/a%20b?b=1"}


def test_cloudfront_with_chosen_fields_behind_proxies():
    fields = "#Fields: timestamp(ms) date x-edge-location c-ip cs-method cs-uri-stem sc-status x-forwarded-for"
    line = rf"{NOON}123 2026-03-10 LAX1 198.51.100.7 GET /a?b=1 200 10.0.0.1,\x2010.0.0.2,\x20192.0.2.1"
    assert row(fields, line.replace(" ", "\t")) == BASE


def test_a_request_that_a_server_mentions_again_is_read_once():
    loggers = ("http.log.error", "http.handlers.reverse_proxy")
    again = [dumps(level="debug", ts=NOON, logger=logger, msg="upstream roundtrip", **CADDY) for logger in loggers]
    reading = read([SAMPLES["caddy"][0], *again])
    assert (len(reading.rows), reading.skipped) == (1, {"error_message": 2})
    request = json.loads(SAMPLES["cloudflare"][0])
    reading = read(dumps(**request, ClientRequestSource=source) for source in ("eyeball", "edgeWorkerFetch"))
    assert (len(reading.rows), reading.skipped) == (1, {"no_client": 1})


def test_only_iis_ignores_letter_case():
    records = read_log(io.BytesIO(f"{IIS}\n{CLOUDFRONT}\n{LINE}\n".encode()))
    assert {run.format: run.ignore_case for run in records} == {"iis": True, "cloudfront": False, "combined": False}


def test_a_line_without_a_formats_hint_is_not_read_as_it_beside_one_that_has():
    lookalike = f'owner bucket [{CLOCK} +0000] 192.0.2.1 - {REQUEST} 200 - 5 5 7 6 "{REFERRER}" "{AGENT}" -'
    reading = read([lookalike, SAMPLES["s3"][0]])
    assert (len(reading.rows), reading.skipped.total()) == (1, 1)
