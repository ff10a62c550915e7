"""Formats of one JSON object a line, declared as a table of keys."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from weblogmine.engine.logs.columns import keep
from weblogmine.engine.logs.formats.json_objects import Objects, unescape

# An object that starts where no value can. A negated class would be searched ten times slower.
RUN_ON = r'([!-+\--9;-Z\]-~])(\{"[A-Za-z@_])'

# How a value must start, for the keys that have other uses too.
_STARTS = {
    "request": {"request": "^(?:[A-Z]+ |-?$)"},
    "target": {"request": r"^\\?/", "path": r"^\\?/"},
    "status": {"code": "^[0-9]{3}$", "response": "^[0-9]{3}$", "status": "^[0-9]"},
    # Not a duration.
    "time": {"time": r"^(?:[^0-9]|[0-9]{1,4}[^0-9.]|[0-9]{4}\.[0-9]{2}\.|[0-9]{8})"},
}


@dataclass(frozen=True)
class JsonLines:
    name: str
    # An expression found in every line of this format and in no other's; empty for any line.
    mark: str
    # Field -> its keys, best first, with spaces between. "a.b" is also b inside a.
    keys: dict[str, str]
    # Fields that are logged, though the key is left out when they are empty.
    implied: tuple[str, ...] = ()
    derive: Callable[[pl.DataFrame], pl.DataFrame] | None = None
    ignore_case: bool = False

    def find(self, lines: pl.DataFrame) -> pl.DataFrame | None:
        lines = keep(lines, lines["line"].str.contains(self.mark)) if self.mark else lines
        if lines.is_empty():
            return None
        objects = Objects(lines["line"], tuple(" ".join(self.keys.values()).split()))
        found = {field: objects.first(keys.split(), _STARTS.get(field)) for field, keys in self.keys.items()}
        found |= {field: found[field].fill_null("") for field in self.implied}
        # What Caddy and Traefik write for a header that they keep secret.
        found |= {
            field: found[field].set(found[field] == "REDACTED", None) for field in found.keys() & {"agent", "cookie"}
        }
        found = {field: texts for field, texts in found.items() if texts.null_count() < len(texts)}
        if objects.has_escapes():
            found = {field: unescape(texts) for field, texts in found.items()}
        frame = pl.DataFrame({"row": lines["row"], **found})
        return self.derive(frame) if self.derive else frame


def is_object(lines: pl.Series) -> pl.Series:
    opens = lines.str.starts_with("{")
    if not opens.any():
        return opens
    closes = lines.str.ends_with("}")
    if (opens & ~closes).any():
        closes = lines.str.strip_chars_end(", \t").str.ends_with("}")
    return opens & closes & ~lines.str.contains(RUN_ON)
