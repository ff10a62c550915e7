"""Reading speed of each log format, as a share of combined's. The same requests fill a file of one size in each."""

import argparse
import json
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.harness import scratch, weblogmine
from benchmarks.running import set_up_django
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.reasons import Reason
from weblogmine.engine.logs.requests import parse_logs
from weblogmine.engine.logs.settings import CleaningSettings

SHORTEST_LINE = 85
HOST = "www.example.com"
BROWSER = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36"
)


@dataclass(frozen=True)
class Request:
    when: datetime
    client: str
    port: int
    path: str
    status: int
    size: int
    referrer: str
    agent: str

    @property
    def clock(self) -> str:
        return f"{self.when:%d/%b/%Y:%H:%M:%S}"

    @property
    def iso(self) -> str:
        return f"{self.when:%Y-%m-%dT%H:%M:%S.%f}Z"

    @property
    def line(self) -> str:
        return f"GET {self.path} HTTP/1.1"

    @property
    def url(self) -> str:
        return f"https://{HOST}:443{self.path}"


def requests(count: int) -> Iterator[Request]:
    """Visits of 16 requests, a quarter of them for one of 5,000 pages."""
    rng = random.Random(1)
    for number in range(count):
        if number % 16 == 0:
            client, agent = (
                ".".join(str(rng.randrange(11, 99)) for _ in range(4)),
                BROWSER.format(rng.randrange(99, 140)),
            )
        if number % 4 == 0:
            page = f"/articles/how-to-number-{rng.randrange(5000)}"
        path = page if number % 4 == 0 else f"/static/assets/file-{rng.randrange(300)}.css"
        when = datetime(2026, 3, 10, tzinfo=UTC) + timedelta(seconds=number * 0.3001)
        port, size = rng.randrange(1024, 65536), rng.randrange(200, 90_000)
        yield Request(when, client, port, path, rng.choice([200] * 9 + [304]), size, f"https://{HOST}{page}", agent)


def common(r: Request) -> str:
    return f'{r.client} - - [{r.clock} +0000] "{r.line}" {r.status} {r.size}'


def combined(r: Request) -> str:
    return f'{common(r)} "{r.referrer}" "{r.agent}"'


def elb(r: Request) -> str:
    return (
        f"{r.iso} app/site/50dc6c49 {r.client}:{r.port} 10.0.0.1:80 0.000 0.002 0.000 {r.status} {r.status} 34 "
        f'{r.size} "GET {r.url} HTTP/1.1" "{r.agent}" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2'
    )


def compact(**fields: object) -> str:
    return json.dumps(fields, separators=(",", ":"))


def caddy(r: Request) -> str:
    headers = {"User-Agent": [r.agent], "Accept": ["*/*"], "Referer": [r.referrer], "Accept-Encoding": ["gzip, br"]}
    headers["Sec-Ch-Ua"] = ['"Chromium";v="140", "Not=A?Brand";v="24"']
    peer = {"remote_ip": r.client, "remote_port": str(r.port), "client_ip": r.client}
    request = {**peer, "proto": "HTTP/2.0", "method": "GET", "host": HOST, "uri": r.path, "headers": headers}
    return compact(
        level="info", ts=r.when.timestamp(), logger="http.log.access", msg="handled request", request=request,
        duration=0.002, size=r.size, status=r.status, resp_headers={"Server": ["Caddy"], "Content-Type": ["text/html"]},
    )  # fmt: skip


def google_cloud(r: Request) -> str:
    request = {"requestMethod": "GET", "requestUrl": r.url, "status": r.status, "responseSize": str(r.size)}
    request |= {"userAgent": r.agent, "remoteIp": r.client, "referer": r.referrer, "latency": "0.002s"}
    return compact(httpRequest=request, resource={"type": "http_load_balancer"}, timestamp=r.iso, severity="INFO")


# fmt: off
WRITERS: dict[str, Callable[[Request], str]] = {
    "combined": combined,
    "common": common,
    "vhost": lambda r: f"{HOST}:443 {combined(r)}",
    "forwarded-for": lambda r: f'{combined(r)} "{r.client}, 10.0.0.2"',
    "ingress-nginx": lambda r: f"{combined(r)} 402 0.004 [site-80] [] 10.1.0.8:80 {r.size} 0.004 200 {r.port:032x}",
    "traefik": lambda r: f'{combined(r)} {r.port} "web@docker" "http://172.18.0.3:80" 4ms',
    "iis": lambda r: f"{r.when:%F %T} 10.0.0.1 GET {r.path} - 443 - {r.client} {r.agent.replace(' ', '+')} "
        f"{r.referrer} {r.status} 0 0 15",
    "cloudfront": lambda r: f"{r.when:%F}\t{r.when:%T}\tAMS1-C1\t{r.size}\t{r.client}\tGET\td1.cloudfront.net\t"
        f"{r.path}\t{r.status}\t{r.referrer}\t{r.agent.replace(' ', '%20')}\t-\t-\tHit\t{r.port:056x}\t{HOST}",
    "alb": lambda r: f'h2 {elb(r)} arn:aws:elasticloadbalancing:eu-west-1:0:targetgroup/s/7 "Root=1" "{HOST}" "-"',
    "elb": elb,
    "s3": lambda r: f'{7:064x} site [{r.clock} +0000] {r.client} - {r.port:016X} WEBSITE.GET.OBJECT {r.path[1:]} '
        f'"{r.line}" {r.status} - {r.size} {r.size} 7 6 "{r.referrer}" "{r.agent}" - {r.port:076x} - - - {HOST} -',
    "haproxy": lambda r: f"{r.when:%b %d %T} lb1 haproxy[90]: {r.client}:{r.port} [{r.clock}.{r.port % 1000:03}] www~ "
        f'app/web1 0/0/1/4/5 {r.status} {r.size} - - ---- 1/1/0/0/0 0/0 "{r.line}"',
    "envoy": lambda r: f'[{r.iso}] "{r.line}" {r.status} - 0 {r.size} 5 4 "{r.client}" "{r.agent}" "{r.port:036x}" '
        f'"{HOST}" "10.0.0.1:80"',
    "caddy": caddy,
    "traefik-json": lambda r: compact(ClientAddr=f"{r.client}:{r.port}", ClientHost=r.client, DownstreamStatus=r.status,
        RequestHost=HOST, RequestMethod="GET", RequestPath=r.path, StartUTC=r.iso, level="info", msg="",
        request_Referer=r.referrer, **{"request_User-Agent": r.agent}),
    "cloudflare": lambda r: compact(ClientIP=r.client, ClientRequestHost=HOST, ClientRequestMethod="GET",
        ClientRequestURI=r.path, ClientRequestReferer=r.referrer, ClientRequestUserAgent=r.agent,
        EdgeResponseStatus=r.status, EdgeStartTimestamp=int(r.when.timestamp() * 1e9)),
    "google-cloud": google_cloud,
    "nginx-json": lambda r: compact(time_local=f"{r.clock} +0000", remote_addr=r.client, request=r.line,
        status=str(r.status), body_bytes_sent=str(r.size), http_referer=r.referrer, http_user_agent=r.agent),
    "syslog": lambda r: f"{r.when:%b %d %T} web1 nginx[812]: {combined(r)}",
    "docker": lambda r: compact(log=combined(r) + "\n", stream="stdout", time=r.iso),
    "journal": lambda r: compact(_HOSTNAME="web1", MESSAGE=combined(r), _PID="812", SYSLOG_IDENTIFIER="nginx"),
    "fluent-bit": lambda r: compact(date=r.when.timestamp(), log=combined(r), kubernetes={"pod_name": "web-1"}),
    "compose": lambda r: f"web-1  | {combined(r)}",
    "kubernetes": lambda r: f"{r.iso} stdout F {combined(r)}",
    "pasted": lambda r: f'{r.iso[:19]}+00:00|{r.client}|{r.status}|{r.line}|{r.referrer}|{r.agent}',
}
HEADERS = {
    "iis": "#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) "
        "cs(Referer) sc-status sc-substatus sc-win32-status time-taken\n",
    "cloudfront": "#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status "
        "cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header\n",
}
# fmt: on
PASTED = "$time_iso8601|$remote_addr|$status|$request|$http_referer|$http_user_agent"


def write(name: str, sample: list[Request], size: int) -> bytes:
    def text(count: int) -> str:
        return "".join(WRITERS[name](request) + "\n" for request in sample[:count])

    return (HEADERS.get(name, "") + text(size * 1000 // len(text(1000)))).encode()


def read_and_clean(name: str, path: Path) -> float:
    """The CPU time of a file's job, short of storing the requests."""
    start, server_format = time.process_time(), PASTED if name == "pasted" else ""
    with path.open("rb") as stream:
        found = parse_logs([(0, stream)], CleaningSettings(), server_format=server_format, save=lambda *_: None)[0]
    if isinstance(found, InputError) or found.skipped.keys() - {Reason.ASSET, "header"}:
        raise SystemExit(f"{name} was misread: {found}")
    return time.process_time() - start


def ingest(name: str, path: Path) -> float:
    """The whole command's time."""
    from apps.sites.services import create_site

    site = create_site(name=name)
    site.server_format = PASTED if name == "pasted" else ""
    site.save()
    return weblogmine("ingest", site.slug, path).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("formats", nargs="*", default=list(WRITERS))
    options = parser.parse_args()
    size = options.megabytes * 10**6
    sample = list(requests(size // SHORTEST_LINE))
    print(
        "| Format | `ingest`, MB/s | Of combined | Read and cleaned, MB/CPU-s | Of combined |"
        + "\n|---|---|---|---|---|"
    )
    with scratch() as folder:
        set_up_django()
        baseline, log = folder / "combined.log", folder / "other.log"
        baseline.write_bytes(write("combined", sample, size))
        for name in options.formats:
            log.write_bytes(write(name, sample, size))
            row = f"| {name} |"
            for step in (ingest, read_and_clean):
                # By turns, so that a busy spell slows both alike.
                turns = [
                    [path.stat().st_size / step(it, path) for it, path in ((name, log), ("combined", baseline))]
                    for _ in range(options.repeats)
                ]
                best, best_combined = map(max, zip(*turns, strict=True))
                row += f" {best / 1e6:.0f} | {best / best_combined:.2f} |"
            print(row, flush=True)


if __name__ == "__main__":
    main()
