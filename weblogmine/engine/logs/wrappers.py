"""Takes off what syslog, Docker, Compose and Kubernetes put round a server's line."""

import polars as pl

from weblogmine.engine.logs.columns import where
from weblogmine.engine.logs.formats import json_lines
from weblogmine.engine.logs.formats.json_objects import Objects, unescape

_ISO = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}"
_ZONE = r"(?:Z|[+-][0-9:]+)"
_WORD = r'[^ "{]+'
_COLOUR = r"(?:\x1b\[[0-9;]*m)*"
_BSD_TIME = r"[A-Z][a-z]{2} [ 0-9]?[0-9] (?:[0-9]{4} )?[0-9:.]{8,15}"
_JOURNAL_TIME = r"[A-Z][a-z]{2} [0-9-]{10} [0-9:]{8} [A-Z0-9+-]+"
_STRUCTURED_DATA = r"(?:\[(?:[^\]\\]|\\.)*\])+"
_PREFIXES = {
    "syslog": rf"(?:<[0-9]+>)?(?:{_BSD_TIME}|{_JOURNAL_TIME}|{_ISO}[.0-9]*{_ZONE}) (?:{_WORD} ){{0,2}}{_WORD}: +",
    "syslog, RFC 5424": rf"(?:(?:[0-9]+ )?<[0-9]+>1 [^ ]+|1 {_ISO}[^ ]*) (?:[^ ]+ ){{4}}(?:-|{_STRUCTURED_DATA}) +",
    "syslog, no header": r"<[0-9]+>|[a-z][a-z0-9_-]*\[[0-9]+\]: ",
    "rsyslog repeat": r"message repeated [0-9]+ times: \[ ?",
    "Kubernetes CRI": rf"{_ISO}[.0-9]*{_ZONE} std(?:out|err) [FP] ",
    # Nine decimals, where a line of Amazon's ELB starts with six.
    "--timestamps": rf"{_ISO}\.[0-9]{{9}}{_ZONE} ",
    "Compose": rf"{_COLOUR}[0-9]*[A-Za-z][A-Za-z0-9_.@-]* +\| ?{_COLOUR} ?",
    "kubectl --prefix": r"\[pod/[^\]]+\] ",
    "grep": r"[A-Za-z0-9_./-]+[._]log(?:[.-][0-9]+)?(?:\.gz)?:",
    "indent": r"[ \t]",
}
_PREFIX = f"^(?:{'|'.join(_PREFIXES.values())})+"

_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9][0-9]?)"
_COMBINED_START = r"(?:\.[0-9]{1,3}){3} - [^ ]+ \[[0-9]{2}/"
# For lines that no format could read as they stood: pattern -> replacement.
_TO_OBJECT = {
    # Caddy's console encoder.
    r"^([^\t]+)\t[^\t]+\t(http\.log\.access[^\t]*)\t[^\t]*\t\{": '{"ts":"${1}","logger":"${2}",',
    # Any other words before a JSON line.
    r'^[^"{]+[ \t:](\{"[^"]+": ?.*\})$': "${1}",
}
_REPAIRS = {
    # Apache's empty user name.
    r'^([^"]+) "" \[': "${1} - [",
    # ingress-nginx before 0.26.
    r"^[^ ]+ - \[([^\]]+)\] (- [^ ]+ \[)": "${1} ${2}",
    # Tabs between the fields of a combined line.
    r'\t(["\[0-9-])': " ${1}",
    # HAProxy cuts a line at 1,024 bytes, which loses only some of the query.
    r'^([^" ]+:[0-9]+ \[[^"]+ "[A-Z]+ [^" ?]+\?[^"]*)$': '${1}"',
    # A log shipper's own time.
    rf"^{_ISO}[.0-9]*{_ZONE} ": "",
    # Any other words before one of Envoy's lines.
    r'^[^"{]+[ :](\[[0-9]{4}-[^"]+\] "[A-Z]+ .*)$': "${1}",
    # A half-written line, and the next one after it. After a digit, the longest address that can be one is taken.
    rf"([^0-9.]|HTTP/1\.[01])({_OCTET}{_COMBINED_START})": "${1}\n${2}",
    rf"(?m)^(.*?[\[\"].*?[0-9.])({_OCTET}{_COMBINED_START})": "${1}\n${2}",
    json_lines.RUN_ON: "${1}\n${2}",
    # A time without brackets, a host after the time, and a status in quotes.
    rf'^([^"\[]+ - [^ ]+) "?((?:{_ISO}|[0-9]{{2}}/[A-Za-z]{{3}}/)[^"]*?)"? "([A-Z]+ )': '${1} [${2}] "${3}',
    r'^([^ "]+ - [^ ]+ \[[^\]]+\]) "?([\w-]+(?:\.[\w-]+)*\.[A-Za-z]+(?::[0-9]+)?)"? "([A-Z]+ )': '${2} ${1} "${3}',
    r'^([^"]+\] "[^"]+") "([0-9]{3})" "?([0-9-]+)"?': "${1} ${2} ${3}",
}
_MESSAGE_KEYS = ("log", "message", "MESSAGE", "textPayload", "line", "msg")
# A quoted request, or an object, inside a JSON string.
_MAY_CARRY_LINE = r'\\"(?:GET|POST|HEAD) |"\{\\"'
_SERVER_LINE = r'^\{"|"(?:GET|POST|HEAD) '


def unwrap(lines: pl.Series) -> pl.Series:
    opens_object = lines.str.starts_with("{")
    carried = where(lines, opens_object, _carried_line)
    return carried if opens_object.all() and carried.str.starts_with("{").all() else without_prefixes(carried)


def without_prefixes(lines: pl.Series) -> pl.Series:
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
    lines = _replaced(lines, _TO_OBJECT)
    return where(lines, ~json_lines.is_object(lines), lambda texts: _replaced(texts, _REPAIRS))


def _replaced(lines: pl.Series, replacements: dict[str, str]) -> pl.Series:
    for pattern, replacement in replacements.items():
        lines = lines.str.replace_all(pattern, replacement)
    return lines


def _carried_line(lines: pl.Series) -> pl.Series:
    """The quick way into JSON. What it leaves is still found by `second_readings`."""
    by_docker = lines.str.starts_with('{"log":"')
    if by_docker.all():
        return _json_message(lines)
    if lines.str.contains("\\", literal=True).any():
        lines = where(lines, ~by_docker & lines.str.contains(_MAY_CARRY_LINE), _server_line)
    return where(lines, by_docker, _json_message)


def _server_line(lines: pl.Series) -> pl.Series:
    """An access log's own object may have a message too, and a header that holds JSON."""
    messages = _json_message(lines)
    return messages.zip_with(messages.str.contains(_SERVER_LINE), lines)


def _json_message(lines: pl.Series) -> pl.Series:
    messages = Objects(lines, _MESSAGE_KEYS).first(_MESSAGE_KEYS).str.strip_suffix("\\n")
    return unescape(messages).str.strip_chars().fill_null(lines)
