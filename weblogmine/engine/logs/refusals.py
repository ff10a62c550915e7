"""Says why a file gave no request."""

import re
from collections.abc import Collection, Mapping

from weblogmine.engine.logs import limits

# Lines of nginx's, Apache's and other servers' own logs, perhaps inside a wrapper.
ERROR_MESSAGE = (
    r"\[(?:[a-z_0-9]*:)?(?:emerg|alert|crit|error|warn|notice|info|debug|ALERT|WARNING|NOTICE)\] "
    r'|"level": ?"[a-zA-Z]+"|level=[a-z]+ '
)

_FIELD_NAMES = {
    "client": "the client's address",
    "time": "a readable time",
    "target": "the HTTP request (method and path)",
    "status": "the response status",
}
_KNOWN_BY_SIGHT = {
    r"Connect from [^ ]+ to |\] [^ ]+ [^ ]+ [0-9+-]+/[0-9+-]+/[0-9+-]+ [0-9+]+ [A-Za-z-]{2} ": (
        "It is a HAProxy connection log, which lacks the HTTP request and the response status. Set `option httplog`."
    ),
    r'^\[[^\]]+\] [^ ]+ (?:TLS|SSL)v[^"]+"': (
        "It is Apache's ssl_request_log, which lacks the response status. Upload the access log instead."
    ),
    r"^[^ ,]+, [^,]*, [0-9/.-]+, [0-9:]+, W3SVC": (
        "It is in IIS's own format, whose dates are ambiguous. Choose the W3C format under Logging in IIS Manager."
    ),
    r"^\[\s*\{": "It is one JSON array on a single line. Write one object a line, as `jq -c '.[]'` does.",
    r"^\s*<(?:!DOCTYPE|!doctype|html|\?xml)": "It is an HTML or XML document, not an access log.",
}


def cause(counts: Mapping[str, int], samples: Mapping[str, list[str]], lacking: Collection[str]) -> str:
    if set(counts) <= {"blank"}:
        return "It is empty, apart from blank lines." if counts else "It is empty."
    if set(counts) <= {"blank", "header"}:
        return "It has header lines but no requests."
    if lacking:
        return f"Its lines lack {' and '.join(text for name, text in _FIELD_NAMES.items() if name in lacking)}."
    if "too_long" in counts and "unreadable" not in counts:
        return f"Its lines are longer than the limit of {limits.size_text(limits.MAX_LINE_BYTES)}."
    for pattern, known in _KNOWN_BY_SIGHT.items():
        if any(re.search(pattern, line) for line in samples.get("unreadable", [])):
            return known
    if counts.get("error_message", 0) * 10 > counts.get("unreadable", 0):
        return "It is an error log, not an access log. Upload the server's access log instead."
    return (
        "No line of it is in a known access-log format. "
        "If it is an access log, paste the server's LogFormat or log_format line into the site's settings."
    )
