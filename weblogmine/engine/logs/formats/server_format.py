"""Compiles a pasted Apache LogFormat or nginx log_format into a template."""

import re
from dataclasses import dataclass
from functools import partial

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.formats.template import Template

PASTED_FORMAT = "custom"
MAX_CHARACTERS = 20_000
MAX_VARIABLES = 300

# Field -> the variables that give it, best first. Header names are in lower case.
_VARIABLES = {
    "client": "$remote_addr %a %h %{c}a %{c}h $proxy_protocol_addr $realip_remote_addr",
    "forwarded": "$http_x_forwarded_for %{x-forwarded-for}i $proxy_add_x_forwarded_for $http_cf_connecting_ip "
    "%{cf-connecting-ip}i $http_true_client_ip %{true-client-ip}i $http_x_real_ip %{x-real-ip}i $http_forwarded "
    "%{forwarded}i",
    "time": "$time_local $time_iso8601 $msec %t %{sec}t %{msec}t %{usec}t",
    "request": "$request %r",
    "method": "$request_method %m",
    "target": "$request_uri %U $uri $document_uri",
    "query": "$args $query_string %q",
    "status": "$status %>s %s",
    "host": "$host $http_host %{host}i %V %v $server_name",
    "referrer": "$http_referer %{referer}i",
    "agent": "$http_user_agent %{user-agent}i",
    "cookie": "$http_cookie %{cookie}i",
    "purpose": "$http_sec_purpose %{sec-purpose}i $http_purpose %{purpose}i $http_x_moz %{x-moz}i",
    "content_type": "$sent_http_content_type %{content-type}o",
}
_NEEDED = {
    "the client's address (%h or $remote_addr)": ({"client"}, {"forwarded"}),
    "the time (%t or $time_local)": ({"time"}, {"clock"}),
    "the request (%r or $request, or a method and a path)": ({"request"}, {"method", "target"}),
    "the response status (%>s or $status)": ({"status"},),
}
# For values that may hold the text that follows them, or have nothing after them.
_SHAPES = {
    "$time_local": "[^ ]+ [+-][0-9]{4}",
    "$time_iso8601": "[0-9-]{10}T[0-9:]{8}(?:Z|[+-][0-9:]{5})",
    "$msec": r"[0-9]+\.[0-9]+",
    "%t": r"\[[^\]]+\]",
    "$is_args": r"\??",
    "$scheme": "https?",
    **dict.fromkeys(["$status", "%>s", "%s"], "[0-9]{3}|-"),
}
# For values that run straight into the next one.
_UP_TO = dict.fromkeys(["$host", "$http_host", "$server_name", "%v", "%V", "%{host}i"], "[^/]*") | dict.fromkeys(
    ["$uri", "$document_uri", "%U"], "[^? ]*"
)
_SPACED = re.compile(r"\$request$|%r|.*(?:agent|cookie|content.type|remote_user)|%u")
_LISTED = re.compile(r".*forwarded|\$upstream_")
_CLOCK_SHAPES = {
    **dict.fromkeys("dmyHIMS", "[0-9]{2}"),
    **dict.fromkeys("aAbBhpZ", "[A-Za-z]+"),
    **{"Y": "[0-9]{4}", "e": "[ 0-9][0-9]", "z": "[+-][0-9]{4}", "s": "[0-9]+"},
    **{"F": "[0-9-]{10}", "T": "[0-9:]{8}", "D": "[0-9/]{8}", "R": "[0-9:]{5}"},
}
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_DIRECTIVE = re.compile(
    rf"^[ \t]*(?:(?i:LogFormat|CustomLog\s+(?:{_QUOTED}|\S+))\s+(?P<apache>{_QUOTED})"
    rf"|log_format\s+[\w-]+\s+(?:escape=\w+\s+)?(?P<nginx>(?:{_QUOTED}|#.*|[^;'\"#])*))",
    re.MULTILINE,
)
_NGINX_VARIABLE = re.compile(r"(\$\{\w+\}|\$\w+)")
_APACHE_VARIABLE = re.compile(r"(%[<>!,0-9]*(?:\{[^}]*\})?[<>]?(?:\^t[io]|[A-Za-z%]))")


@dataclass(frozen=True)
class _Layout:
    """Text and variables by turns: there is one more text than variables."""

    texts: list[str]
    variables: list[str]


def check_server_format(text: str) -> None:
    """Raises InputError naming what is wrong. Empty text means no format, which is fine."""
    compile_server_format(text)


def compile_server_format(text: str) -> list[Template]:
    """A template for each usable format in the text, fullest first."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The format is over the limit of {MAX_CHARACTERS:,} characters. Paste only the one directive."
        )
    if not text.strip():
        return []
    layouts = sorted(map(_layout, _format_strings(text)), key=lambda layout: -len(layout.variables))
    if not layouts[0].variables:
        raise InputError("The format names no field. Paste Apache's LogFormat line or nginx's log_format directive.")
    if sum(len(layout.variables) for layout in layouts) > MAX_VARIABLES:
        raise InputError(f"The format is over the limit of {MAX_VARIABLES} fields. Paste only the one directive.")
    if usable := [layout for layout in layouts if not _lacks(layout)]:
        return [_template(layout) for layout in usable]
    raise InputError(f"The format lacks {' and '.join(_lacks(layouts[0]))}.")


def _format_strings(text: str) -> list[str]:
    text = re.sub(r"\\\r?\n", "", text.translate(str.maketrans("“”‘’\xa0", "\"\"'' "))).strip()
    if directives := [match["apache"] or match["nginx"] for match in _DIRECTIVE.finditer(text)]:
        return [_joined(directive) for directive in directives]
    if re.match("(?i)LogFormat|log_format", text):
        raise InputError("The format has no closing quote. Paste the whole directive.")
    if quoted := re.fullmatch(rf"((?:'(?:[^'\\]|\\.)*'\s*)+|{_QUOTED})(?:\s+\w+)?\s*;?", text):
        return [_joined(quoted[1])]
    return [_unescaped(text)]


def _joined(words: str) -> str:
    parts = [word for word in re.findall(rf"{_QUOTED}|#.*|\S+", words) if not word.startswith("#")]
    return "".join(_unescaped(part[1:-1] if part[0] in "'\"" else part) for part in parts)


def _unescaped(text: str) -> str:
    return re.sub(r"""\\(["'\\tn])""", lambda match: {"t": "\t", "n": ""}.get(match[1], match[1]), text)


def _layout(format: str) -> _Layout:
    parts = max(_NGINX_VARIABLE.split(format.strip()), _APACHE_VARIABLE.split(format.strip()), key=len)
    return _Layout(parts[::2], [_usual_spelling(variable) for variable in parts[1::2]])


def _usual_spelling(variable: str) -> str:
    if variable.startswith("$"):
        return re.sub("[{}]", "", variable)
    if variable.endswith(">s"):
        return "%>s"
    variable = re.sub(
        r"^%[<>!,0-9]*|(?<=\{)(?:begin|end):|[<>](?=.$)", lambda match: "%" * (match.start() == 0), variable
    )
    return variable.lower() if variable.endswith(("}i", "}o")) else variable


def _groups(layout: _Layout) -> dict[int, str]:
    """The place of each variable that is used -> the name of its group."""
    groups = {}
    for field, names in _VARIABLES.items():
        if name := next((name for name in names.split() if name in layout.variables), None):
            groups[layout.variables.index(name)] = field
    for place, variable in enumerate(layout.variables):
        if _clock(variable) and "time" not in groups.values():
            groups[place] = f"clock_{place}"
        elif _cookie_name(variable):
            groups[place] = f"cookie_{place}"
    return groups


def _clock(variable: str) -> str:
    return variable[2:-2] if variable.endswith("}t") and "%" in variable[1:] else ""


def _cookie_name(variable: str) -> str:
    match = re.fullmatch(r"\$cookie_(\w+)|%\{(.+)\}C", variable)
    return (match[1] or match[2]) if match else ""


def _lacks(layout: _Layout) -> list[str]:
    given = {re.sub(r"_[0-9]+$", "", name) for name in _groups(layout).values()}
    return [field for field, choices in _NEEDED.items() if not any(choice <= given for choice in choices)]


def _template(layout: _Layout) -> Template:
    groups = _groups(layout)
    pattern = pl.escape_regex(layout.texts[0])
    for place in range(len(layout.variables)):
        shape = _shape(layout, place)
        pattern += f"(?<{groups[place]}>{shape})" if place in groups else shape if shape == ".*" else f"(?:{shape})"
        pattern += pl.escape_regex(layout.texts[place + 1])
    clocks = {name: _clock(layout.variables[place]) for place, name in groups.items() if name.startswith("clock_")}
    cookies = {name: _cookie_name(layout.variables[place]) for place, name in groups.items() if "cookie_" in name}
    if clocks:
        _check_clock(" ".join(clocks.values()))
    return Template(PASTED_FORMAT, pattern, derive=partial(_derive, clocks=clocks, cookies=cookies))


def _shape(layout: _Layout, place: int) -> str:
    variable, before, after = layout.variables[place], layout.texts[place], layout.texts[place + 1]
    is_last = place == len(layout.variables) - 1
    if before.endswith('"') and after.startswith('"'):
        return ".*"
    if variable == "%%":
        return "%"
    if '"' in variable:
        raise InputError(f"{variable} has a quote inside it. Log the time with %t.")
    if clock := _clock(variable):
        return re.sub("%(.)|.", lambda m: _CLOCK_SHAPES.get(m[1], ".+?") if m[1] else pl.escape_regex(m[0]), clock)
    if variable in _SHAPES:
        return _SHAPES[variable]
    if not after and not is_last and variable in _UP_TO:
        return _UP_TO[variable]
    if after.startswith('"') or (is_last and not after):
        return ".*"
    if after.startswith(" ") and _LISTED.match(variable):
        return "[^ ,]*(?:(?:, ?| : )[^ ,]+)*"
    if not after or after[0] == ":" or (after[0] in " ,;" and _SPACED.match(variable)):
        return ".*?"
    return f"[^{pl.escape_regex(after[0])}]*"


def _check_clock(clock: str) -> None:
    used = set(re.findall("%(.)", clock))
    if "%" in re.sub("%.", "", clock):
        raise InputError("The time's format cannot be read. Log the time with %t.")
    if unknown := sorted(used - set(_CLOCK_SHAPES)):
        raise InputError(f"The time's %{unknown[0]} cannot be read. Log the time with %t.")
    parts = ("YyFDs", "mbBhFDs", "deFDs", "HITRs", "MTRs")
    if not all(used & set(part) for part in parts) or ("I" in used) != ("p" in used):
        raise InputError("The format's time lacks a full date and time of day. Log the time with %t.")


def _derive(found: pl.DataFrame, clocks: dict[str, str], cookies: dict[str, str]) -> pl.DataFrame:
    if clocks:
        text = pl.concat_str(list(clocks), separator=" ")
        time = text.str.to_datetime(" ".join(clocks.values()), strict=False).dt.epoch("s").cast(pl.String)
    else:
        time = pl.col("time").str.strip_chars("[]")
    if cookies and "cookie" not in found:
        pairs = [
            pl.when(~pl.col(group).is_in(["-", ""])).then(f"{name}=" + pl.col(group)) for group, name in cookies.items()
        ]
        found = found.with_columns(cookie=pl.concat_str(pairs, separator="; ", ignore_nulls=True))
    return found.with_columns(time=time)
