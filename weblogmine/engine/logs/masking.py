"""Sample lines that show why something was skipped without showing who asked."""

import re

import polars as pl

from weblogmine.engine.logs.clients import IPV4

MAX_SAMPLE_LENGTH = 300
MAX_AGENT_LENGTH = 400
HIDDEN = "…"

_MASKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # The client and user that open a common log line, whatever they look like.
        (r"\S+ \S+ \S+ (?=\[\d\d?/)", f"{HIDDEN} - - "),
        (r"(://[^/\s\"]*)/[^\s\"]+", rf"\1/{HIDDEN}"),
        (r"[^\s\"/<(]+(?:@|%40)[\w.-]+", HIDDEN),
        (r"\?[^\s\"]+", f"?{HIDDEN}"),
        (r"=(?:\"[^\"]*\"?|[^\s\";]+)", f"={HIDDEN}"),
        (r"(\\?\"\s*:\s*\[?\s*\\?\")[^\"]+", rf"\1{HIDDEN}"),
        (r"(?i)\b(user|client|bearer|basic|password|token)(:? )\S+", rf"\1\2{HIDDEN}"),
        (r"\d{1,3}(?:[.-]\d{1,3}){3}(?!\d)|\d{1,3}(?:\.\d{1,3}){2}\.?$", HIDDEN),
        (r"(?i)[0-9a-f:]*::[0-9a-f:]*|(?:[0-9a-f]{1,4}:){4,7}[0-9a-f]{0,4}", HIDDEN),
        (r"^[\w-]+(?:\.[\w-]+)+(?: \S+ \S+)?", HIDDEN),
        (r"(?=[A-Za-z_-]*\d)[\w-]{24,}", HIDDEN),
        (r"[\x00-\x08\x0a-\x1f\x7f]", "�"),
    ]
]


def mask_line(line: str) -> str:
    """A line that could not be read, less anything that looks like an address, a name, a value or a secret."""
    line = line[:MAX_SAMPLE_LENGTH]
    for pattern, replacement in _MASKS:
        line = pattern.sub(replacement, line)
    return line


def mask_agents(agent: pl.Expr) -> pl.Expr:
    """Some agents quote the address they act for. A version number follows a slash or a colon, and stays."""
    agent = agent.str.slice(0, MAX_AGENT_LENGTH).str.replace_all(r"[\x00-\x1f\x7f]", "�")
    return agent.str.replace_all(rf"((?:^|[ =(;,]|//)){IPV4}", "${1}" + HIDDEN)


def sample_line(method: pl.Expr, path: pl.Expr, query: pl.Expr) -> pl.Expr:
    """A stored request, written out again with only what is safe to show."""
    query = query.str.replace_all(r"(^|&)([A-Za-z_]{1,24}=)?[^&]*", "${1}${2}" + HIDDEN)
    path = path.str.replace_all(rf"[A-Za-z0-9_]{{20,}}|[^/]*@[^/]*|{IPV4}", HIDDEN)
    return pl.concat_str(
        pl.from_epoch("time").dt.to_string("%Y-%m-%d %H:%M:%SZ"),
        method.cast(pl.String).str.slice(0, 12),
        pl.concat_str("host", path.str.slice(0, 150), "?" + query.str.slice(0, 80), ignore_nulls=True),
        "status",
        "from " + pl.col("referrer_host"),
        '"' + pl.col("agent").str.slice(0, 150) + '"',
        separator=" ",
        ignore_nulls=True,
    )
