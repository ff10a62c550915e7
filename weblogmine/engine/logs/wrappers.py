"""Takes off what syslog, Docker, Compose and Kubernetes put round a server's line."""

import polars as pl

from weblogmine.engine.logs.clients import IPV4
from weblogmine.engine.logs.columns import where
from weblogmine.engine.logs.formats import json_lines

_ISO = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}"
_ZONE = r"(?:Z|[+-][0-9:]+)"
_WORD = r'[^ "{]+'
_COLOUR = r"(?:\x1b\[[0-9;]*m)*"
_BSD_TIME = r"[A-Z][a-z]{2} [ 0-9]?[0-9] [0-9:.]{8,15}"
_PREFIXES = {
    "syslog": rf"(?:<[0-9]+>)?(?:{_BSD_TIME}|{_ISO}[.0-9]*{_ZONE}) (?:{_WORD} )?{_WORD}: +",
    "syslog, RFC 5424": r"<[0-9]+>1 (?:[^ ]+ ){5}(?:-|(?:\[[^\]]*\])+) +",
    "syslog, no header": r"<[0-9]+>|[a-z][a-z0-9_-]*\[[0-9]+\]: ",
    "rsyslog repeat": r"message repeated [0-9]+ times: \[ ?",
    "Kubernetes CRI": rf"{_ISO}[.0-9]*{_ZONE} std(?:out|err) [FP] ",
    # Nine decimals, where a line of Amazon's ELB starts with six.
    "--timestamps": rf"{_ISO}\.[0-9]{{9}}{_ZONE} ",
    "Compose": rf"{_COLOUR}[A-Za-z][A-Za-z0-9_.@-]* +\| ?{_COLOUR} ?",
    "kubectl --prefix": r"\[pod/[^\]]+\] ",
    "grep": r"[A-Za-z0-9_./-]+[._]log(?:[.-][0-9]+)?(?:\.gz)?:",
    "indent": r"[ \t]",
}
_PREFIX = f"^(?:{'|'.join(_PREFIXES.values())})+"

# For lines that no format could read as they stood: pattern -> replacement.
_REPAIRS = {
    # Caddy's console encoder.
    r"^([^\t]+)\t[^\t]+\t(http\.log\.access[^\t]*)\t[^\t]*\t\{": '{"ts":"${1}","logger":"${2}",',
    # Apache's empty user name.
    r'^([^"]+) "" \[': "${1} - [",
    # ingress-nginx before 0.26.
    r"^[^ ]+ - \[([^\]]+)\] (- [^ ]+ \[)": "${1} ${2}",
    # Tabs between the fields of a combined line.
    r'\t(["\[0-9-])': " ${1}",
    # A log shipper's own time.
    rf"^{_ISO}[.0-9]*{_ZONE} ": "",
    # A half-written line, and the next one after it.
    rf"([^0-9.]|HTTP/1\.[01])({IPV4} - [^ ]+ \[[0-9]{{2}}/)": "${1}\n${2}",
    json_lines.RUN_ON: "${1}\n${2}",
}
_MESSAGE_KEYS = ("log", "message", "MESSAGE", "textPayload", "line", "msg")


def unwrap(lines: pl.Series) -> pl.Series:
    lines = where(lines, lines.str.starts_with('{"log":'), _docker_message)
    # Looking costs as much as replacing, so it is not worth it when the first line has a prefix.
    has_prefixes = lines[:1].str.contains(_PREFIX).any() or lines.str.contains(_PREFIX).any()
    return lines.str.replace(_PREFIX, "") if has_prefixes else lines


def second_readings(lines: pl.DataFrame) -> pl.DataFrame:
    """Other text to try for unread lines: a message inside JSON, a repair, or the parts of lines that ran together."""
    is_object = json_lines.is_object(lines["line"])
    text = where(where(lines["line"], is_object, _json_message), ~is_object, _repaired)
    changed = lines.with_columns(line=text.str.split("\n")).filter(text != lines["line"])
    return changed.explode("line")


def _repaired(lines: pl.Series) -> pl.Series:
    for pattern, replacement in _REPAIRS.items():
        lines = lines.str.replace_all(pattern, replacement)
    return lines


def _docker_message(lines: pl.Series) -> pl.Series:
    message, rest = lines.str.splitn('\\n",', 2).struct.unnest()
    message = message.str.strip_prefix('{"log":').str.strip_chars_start().str.strip_prefix('"')
    return json_lines.unescape(message).str.strip_chars_end().zip_with(rest.is_not_null(), lines)


def _json_message(lines: pl.Series) -> pl.Series:
    return json_lines.Objects(lines, _MESSAGE_KEYS).first(_MESSAGE_KEYS).str.strip_chars().fill_null(lines)
