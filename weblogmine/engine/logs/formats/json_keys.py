"""The keys that each maker's JSON log uses. The last entry takes any other object."""

import polars as pl

from weblogmine.engine.logs.clients import ADDRESS
from weblogmine.engine.logs.formats import w3c
from weblogmine.engine.logs.formats.json_lines import JsonLines


def _spellings(keys: dict[str, str]) -> dict[str, str]:
    """Each key as it is, then as camelCase, PascalCase, kebab-case and so on."""
    return {field: " ".join(_respelled(names.split())) for field, names in keys.items()}


def _respelled(keys: list[str]) -> list[str]:
    spellings = list(keys)
    for words in (key.split("_") for key in keys if key.replace("_", "").isalnum() and key.islower()):
        titled = [word.title() for word in words]
        for parts in (titled, [word.upper() if word in ("Ip", "Url", "Uri") else word for word in titled]):
            spellings += ["".join([words[0], *parts[1:]]), *(gap.join(parts) for gap in ("", "-", "_"))]
        spellings += [gap.join(words) for gap in ("", "-")]
    return list(dict.fromkeys(spellings))


def _derive_any(found: pl.DataFrame) -> pl.DataFrame:
    if "logger" in found:
        # Caddy's error and debug messages repeat a request, perhaps as it was rewritten.
        found = found.filter(~pl.col("logger").str.contains(r"^http\.(?:log\.error|handlers|stdlib)").fill_null(False))
    return _host_as_client(found.with_columns(w3c.full_time(found)) if "day" in found else found)


def _host_as_client(found: pl.DataFrame) -> pl.DataFrame:
    """Fluentd's Apache parser and some nginx recipes call the client "host"."""
    if "host" not in found or ("client" in found and not found["client"].has_nulls()):
        return found
    client = pl.col("client") if "client" in found else pl.lit(None, pl.String)
    is_client = client.is_null() & pl.col("host").str.contains(f"^{ADDRESS}$")
    return found.with_columns(
        client=pl.when(is_client).then("host").otherwise(client), host=pl.when(~is_client).then("host")
    )


def _only_eyeballs(found: pl.DataFrame) -> pl.DataFrame:
    """Cloudflare also logs what its Workers, caches and checks ask for, which no visitor did."""
    if not {"source", "client"} <= {*found.columns}:
        return found
    by_visitor = pl.col("source").is_in(["eyeball", "orangeToOrange", "unknown", ""]).fill_null(True)
    return found.with_columns(client=pl.when(by_visitor).then("client"))


CADDY = JsonLines(
    "caddy",
    r'"http\.log\.access',
    {
        "time": "ts time timestamp",
        "client": "client_ip remote_ip remote_addr",
        "forwarded": "X-Forwarded-For",
        "method": "method",
        "target": "uri",
        "status": "status",
        "host": "host",
        "referrer": "Referer",
        "agent": "User-Agent",
        "cookie": "Cookie",
        "purpose": "Sec-Purpose Purpose X-Moz",
        "content_type": "Content-Type",
    },
    implied=("referrer", "agent"),
)
TRAEFIK = JsonLines(
    "traefik-json",
    '"DownstreamStatus"',
    {
        "time": "StartUTC StartLocal time",
        "client": "ClientHost ClientAddr",
        "forwarded": "request_X-Forwarded-For",
        "method": "RequestMethod",
        "target": "RequestPath",
        "status": "DownstreamStatus",
        "host": "RequestHost",
        "referrer": "request_Referer",
        "agent": "request_User-Agent",
        "cookie": "request_Cookie",
        "purpose": "request_Sec-Purpose request_Purpose",
        "content_type": "downstream_Content-Type",
    },
)
CLOUDFLARE = JsonLines(
    "cloudflare",
    '"ClientRequest',
    {
        "time": "EdgeStartTimestamp EdgeEndTimestamp",
        "client": "ClientIP",
        "method": "ClientRequestMethod",
        "target": "ClientRequestURI ClientRequestPath",
        "status": "EdgeResponseStatus OriginResponseStatus",
        "host": "ClientRequestHost",
        "referrer": "ClientRequestReferer",
        "agent": "ClientRequestUserAgent",
        "purpose": "sec-purpose",
        "content_type": "EdgeResponseContentType",
        "source": "ClientRequestSource",
    },
    derive=_only_eyeballs,
)
GOOGLE_CLOUD = JsonLines(
    "google-cloud",
    '"requestUrl"',
    {
        "time": "timestamp time receiveTimestamp",
        "client": "remoteIp",
        "method": "requestMethod",
        "target": "requestUrl",
        "status": "status",
        "referrer": "referer",
        "agent": "userAgent",
    },
    implied=("referrer", "agent"),
)
CLOUDFRONT = JsonLines(
    "cloudfront",
    'x-edge-[a-z-]+"|x-host-header"',
    {
        "day": "date",
        "time": "timestamp timestamp(ms) time",
        "host": "x-host-header cs(Host)",
        "referrer": "cs(Referer)",
        "agent": "cs(User-Agent)",
        "cookie": "cs(Cookie)",
        **{name: w3c.NAMES[name] for name in ("client", "forwarded", "method", "target", "query", "status")},
        "content_type": "sc-content-type",
    },
    derive=w3c.CLOUDFRONT_DEFAULT.derive,
)
_USUAL_KEYS = {
    "day": "date",
    "time": "time_local time_iso8601 msec start_time time timestamp @timestamp ts datetime date_time time_stamp"
    " time_iso time_msec timestamp_ms event_time epoch _time created_at date",
    "client": "remote_addr remote_ip client_ip c-ip remote_address remote_host client_addr client_address real_ip"
    " downstream_remote_address client.ip client.address source.ip source_ip src_ip ip_address user_ip"
    " ip client remote",
    "forwarded": "http_x_forwarded_for x_forwarded_for forwarded_for x_forward_for xff http_cf_connecting_ip"
    " cf_connecting_ip http_x_real_ip x_real_ip",
    "request": "request request_line http_request",
    "method": "request_method method http_method req_method verb cs-method http.request.method",
    "target": "request_uri request_url original_url x-envoy-origin-path uri url path request_path request req_uri"
    " http_uri http_url http_path document_uri cs-uri-stem url.original url.path",
    "query": "args query_string query request_query cs-uri-query url.query",
    "status": "status status_code response_code response_status http_status http_status_code response_status_code"
    " resp_status http_code sc-status code response http.response.status_code",
    "host": "http_host vhost request_host authority :authority original_host host server_name url.domain"
    " server.address",
    "referrer": "http_referer http_referrer referer referrer request_referer cs(Referer) http.request.referrer",
    "agent": "http_user_agent user_agent request_user_agent http_agent agent ua cs(User-Agent) user_agent.original",
    "cookie": "http_cookie cookie",
    "purpose": "http_sec_purpose http_purpose sec_purpose http_x_moz x_moz purpose",
    "content_type": "sent_http_content_type response_content_type sc-content-type",
    "logger": "logger",
}
ANY_JSON = JsonLines("json", "", _spellings(_USUAL_KEYS), derive=_derive_any)
