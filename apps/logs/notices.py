"""What a site's logs lack, what that costs, and the server configuration that mends it."""

from dataclasses import dataclass

from apps.logs.models import LogFile
from apps.sites.models import Site

# Fewer views than this say little about how a log is written.
MIN_VIEWS = 20

_NGINX_COMBINED = (
    '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"'
)
_APACHE_COMBINED = r"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\""
_NGINX_PLACE = "# In the http block, in place of the access_log lines that are there or in a server block\n"
_IN_FRONT = "It cannot log that header. Upload the logs of the proxy or CDN in front of it instead."
_IIS_FIELDS = "Logging > Select Fields"
_ENVOY_JSON = """log_format:
  json_format:
    start_time: "%START_TIME%"
    downstream_remote_address: "%DOWNSTREAM_REMOTE_ADDRESS%"
    x_forwarded_for: "%REQ(X-FORWARDED-FOR)%"
    method: "%REQ(:METHOD)%"
    authority: "%REQ(:AUTHORITY)%"
    path: "%REQ(X-ENVOY-ORIGINAL-PATH?:PATH)%"
    response_code: "%RESPONSE_CODE%"
    referer: "%REQ(REFERER)%"
    user_agent: "%REQ(USER-AGENT)%"
"""

# For each lack and kind of log: where to write what.
_FORWARDED = {
    "": [
        ("nginx", f"{_NGINX_PLACE}log_format proxied '{_NGINX_COMBINED} \"$http_x_forwarded_for\"';\n"
         "access_log /var/log/nginx/access.log proxied;"),
        ("Apache", rf'LogFormat "{_APACHE_COMBINED} \"%{{X-Forwarded-For}}i\"" combined'),
    ],
    "iis": [("IIS", f"{_IIS_FIELDS} > Add Field: name X-Forwarded-For, source Request Header X-Forwarded-For")],
    "haproxy": [("HAProxy", "capture request header X-Forwarded-For len 100")],
    "caddy": [("Caddy", "servers {\n    trusted_proxies static YOUR_PROXY_RANGE\n}")],
    "traefik": [("Traefik", "--entryPoints.websecure.forwardedHeaders.trustedIPs=YOUR_PROXY_RANGE")],
    "alb": [("The load balancer", _IN_FRONT)],
    "google": [("The load balancer", _IN_FRONT)],
    "s3": [("S3", _IN_FRONT)],
    "cloudfront": [("CloudFront", "Add the field x-forwarded-for to the standard log")],
    "envoy": [("Envoy", "use_remote_address: true  # on the proxy that visitors connect to")],
}  # fmt: skip
_HEADERS = {
    "": [
        ("nginx", f"{_NGINX_PLACE}access_log /var/log/nginx/access.log combined;"),
        ("Apache", f'LogFormat "{_APACHE_COMBINED}" combined\nCustomLog logs/access.log combined'),
    ],
    "iis": [("IIS", f"{_IIS_FIELDS}: tick cs(Referer) and cs(User-Agent)")],
    "haproxy": [("HAProxy", "capture request header Referer len 500\ncapture request header User-Agent len 300")],
    "traefik": [
        ("Traefik", "--accesslog.fields.headers.names.Referer=keep\n--accesslog.fields.headers.names.User-Agent=keep")
    ],
    "envoy": [("Envoy", _ENVOY_JSON)],
    "cloudfront": [("CloudFront", "Add the fields cs(Referer) and cs(User-Agent) to the standard log")],
    "cloudflare": [("Cloudflare Logpush", "Add the fields ClientRequestReferer and ClientRequestUserAgent")],
    "alb": [("AWS", "Load balancers cannot log referrers. Upload the web server's or CloudFront's logs instead.")],
}
_PROXY_COST = (
    "The log names the proxy instead of the visitor, so people with the same browser merge into one long session. "
    "That invents rules, or gets them all dropped as a robot. Log the X-Forwarded-For header:"
)
_COSTS = {
    "referrers": "Without referrers, advice has to assume that each page was reached from the one before, so it cannot "
    "tell a click from the Back button; sources are unknown; and fewer robots are caught.",
    "agents": "Without user agents, robots are caught only by their behaviour, and people who share an address count "
    "as one visitor.",
}
_SAME_AS = {"w3c": "iis", "elb": "alb", "istio": "envoy"}


@dataclass(frozen=True)
class Notice:
    heading: str
    cost: str
    mends: list[tuple[str, str]]


def logging_notices(site: Site) -> list[Notice]:
    """About the latest file of any size, so that they go once the server is mended."""
    files = site.files.filter(state=LogFile.State.READ, summary__details__sampled_views__gte=MIN_VIEWS)
    latest = (
        files.exclude(last_request=None).order_by("-last_request").values_list("format", "summary__details").first()
    )
    if latest is None:
        return []
    format, details = latest
    notices = []
    if details["proxy"] and not site.session_cookie:
        proxy = "Cloudflare" if details["proxy"] == "cloudflare" else "A proxy"
        notices.append(Notice(f"{proxy} hides your visitors' addresses", _PROXY_COST, _mends(_FORWARDED, format)))
    if lacking := [name for name in _COSTS if not details[f"has_{name}"]]:
        heading = "The log has no " + " or ".join(lacking).replace("agents", "user agents")
        notices.append(Notice(heading, " ".join(_COSTS[name] for name in lacking), _mends(_HEADERS, format)))
    return notices


def _mends(by_server: dict[str, list[tuple[str, str]]], format: str) -> list[tuple[str, str]]:
    server = format.partition(",")[0].partition("-")[0]
    return by_server.get(_SAME_AS.get(server, server), by_server[""])
