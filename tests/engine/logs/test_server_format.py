import random

import pytest

from tests.reading import AGENT, NOON, combined, read, row
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.formats.server_format import check_server_format

BASE = {"time": NOON, "client": "192.0.2.1", "method": "GET", "target": "/a?b=1", "status": 200}
TIME, REQUEST = "10/Mar/2026:13:00:00 +0100", "GET /a?b=1 HTTP/1.1"
PIPES = "$remote_addr | $time_local | $request | $status"

# fmt: off
CASES = {
    "apache directive": (r'LogFormat "%>s %{Host}i %t %a \"%r\" \"%{User-agent}i\" %D %%" mine',
        f'200 example.com [{TIME}] 192.0.2.1 "{REQUEST}" "{AGENT}" 15 %', {"host": "example.com", "agent": AGENT}),
    "apache, several directives": ('LogFormat "%{Referer}i -> %U" referer\n# note\nLogFormat "%h\\t%t\\t%m\\t\\\n'
        '%U%q\\t%s\\t%>s" tabs\nCustomLog /var/log/a tabs', f"192.0.2.1\t[{TIME}]\tGET\t/a?b=1\t302\t200", {}),
    "apache clock in pieces": (r'%h [%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t] "%r" %>s',
        f'192.0.2.1 [10/Mar/2026 13:00:00.123 +0100] "{REQUEST}" 200', {}),
    "apache, day before month": (r'"%{begin:%d.%m.%Y %H:%M:%S}t;%h;%r;%>s;%{SID}C"',
        f"10.03.2026 12:00:00;192.0.2.1;{REQUEST};200;77", {"cookie": "SID=77"}),
    "apache forwarded list": ("%{X-Forwarded-For}i %h %{msec}t %r %>s %{User-Agent}i",
        f"10.0.0.1, 192.0.2.1 10.0.0.2 {NOON}123 {REQUEST} 200 {AGENT}", {"agent": AGENT}),
    "nginx directive": ("""log_format main '$status $remote_addr:$remote_port [$time_local] '  # it's ours; really
                       '"$request" ${host}_x "$http_sec_purpose" $upstream_addr $cookie_SID';\naccess_log /a main;""",
        f'200 192.0.2.1:51 [{TIME}] "{REQUEST}" example.com_x "prefetch" 10.0.0.1:80, 10.0.0.2:80 77',
        {"host": "example.com", "purpose": "prefetch", "cookie": "SID=77"}),
    "nginx json with its own keys": ("""log_format j escape=json '{"t":$msec,"a":"$remote_addr","m":"$request_method",'
        '"u":"$request_uri","s":$status,"b":"$http_user_agent"}';""",
        f'{{"t":{NOON}.123,"a":"192.0.2.1","m":"GET","u":"/a?b=1","s":200,"b":"8\\" Tab"}}', {"agent": '8" Tab'}),
    "nginx, variables abut": ("$time_iso8601 $remote_addr $request_method $scheme://$host$request_uri $status",
        "2026-03-10T13:00:00+01:00 192.0.2.1 GET https://example.com/a?b=1 200", {"host": "example.com"}),
    "nginx path and arguments": ("$msec $remote_addr $request_method $uri$is_args$args $status",
        f"{NOON}.000 192.0.2.1 GET /a?b=1 200", {}),
    "looks like a compose prefix": (PIPES, f"192.0.2.1 | {TIME} | {REQUEST} | 200", {}),
    "inside a wrapper": (PIPES, f"web-1  | 192.0.2.1 | {TIME} | {REQUEST} | 200", {}),
    "agent before referrer": ('$remote_addr - - [$time_local] "$request" $status 5 "$http_user_agent" "$http_referer"',
        f'192.0.2.1 - - [{TIME}] "{REQUEST}" 200 5 "{AGENT}" "-"', {"agent": AGENT}),
}
# fmt: on


@pytest.mark.parametrize("name", CASES)
def test_pasted_formats(name):
    server_format, line, more = CASES[name]
    assert row(line, server_format=server_format) == BASE | more


def test_built_in_formats_still_apply():
    assert read([combined(), f"192.0.2.1 | {TIME} | {REQUEST} | 200"], PIPES).formats == {"combined", "custom"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("combined", "names no field"),
        (r'LogFormat "%h %t \"%r\"" x', r"lacks the response status \(%>s or \$status\)"),
        ("$request $status", "address .* and the time"),
        ("%h %t %U %>s", "lacks the request"),
        ('LogFormat "%h %t', "closing quote"),
        ("%h %{%H:%M}t %r %s", "full date"),
        ("%h %{%c}t %r %s", "%c cannot be read"),
        ("%h " * 9000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        check_server_format(text)


def test_any_text_is_refused_or_usable():
    rng = random.Random(0)
    pieces = [*"\"'\\()[]{}^$.*+?|&~-#<>% ,:é", "%v", "%{X}C", "%{%F %T}t", '%{%F"%T}t', "%{%s}t", "%{%F %R %Z}t", ".*"]
    for _ in range(150):
        words = ["%h", rng.choice(["%t", ""]), "%r", "%>s", *rng.choices(pieces, k=7)]
        rng.shuffle(words)
        try:
            check_server_format(text := "".join(words))
        except InputError:
            continue
        assert len(read([combined()], text).rows) == 1, text
