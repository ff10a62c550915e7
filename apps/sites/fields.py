"""Form fields for a site's settings."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import polars as pl
from django import forms

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.names import fold_host
from weblogmine.engine.logs.visitors import as_network

MAX_ENTRIES = 500
MAX_ENTRY_LENGTH = 500
# Patterns become regular expressions, whose size is limited.
MAX_PATTERN_CHARACTERS = 10_000
MAX_WILDCARDS = 5


@contextmanager
def as_validation_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise forms.ValidationError(str(error)) from error


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


class TimeZoneField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = forms.TextInput({"list": "time-zones", "autocomplete": "off"})
        super().__init__(widget=widget, help_text="Days, and the nightly run, follow this zone's clock.", **options)

    def to_python(self, value: Any) -> str:
        text = (super().to_python(value) or "").replace(" ", "_").lower()
        if zone := next((zone for zone in time_zones() if zone.lower() == text), None):
            return zone
        raise forms.ValidationError("Choose a zone from the list, such as Europe/Paris or UTC.")


class LinesField(forms.CharField):
    """A list, written one entry a line. `tidy` gives an entry's stored form, or raises InputError."""

    def __init__(self, tidy: Callable[[str], str], *, label: str, help_text: str, example: str) -> None:
        widget = forms.Textarea({"rows": 3, "placeholder": f"e.g. {example}", "spellcheck": "false"})
        super().__init__(required=False, widget=widget, label=label, help_text=help_text)
        self.tidy = tidy

    def prepare_value(self, value: Any) -> str:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        entries = [line.strip() for line in re.split(r"[\r\n]", super().clean(value)) if line.strip()]
        if len(entries) > MAX_ENTRIES or any(len(entry) > MAX_ENTRY_LENGTH for entry in entries):
            raise forms.ValidationError(f"Give at most {MAX_ENTRIES} lines, of at most {MAX_ENTRY_LENGTH} characters.")
        with as_validation_error():
            return list(dict.fromkeys(map(self.tidy, entries)))


class PatternsField(LinesField):
    def __init__(self, **wording: str) -> None:
        super().__init__(page_pattern, **wording)

    def clean(self, value: Any) -> list[str]:
        patterns = super().clean(value)
        if sum(map(len, patterns)) > MAX_PATTERN_CHARACTERS:
            raise forms.ValidationError(f"Give at most {MAX_PATTERN_CHARACTERS:,} characters; * can stand for many.")
        return patterns


def host_name(entry: str) -> str:
    written = entry.split("://")[-1].partition("/")[0]
    if host := pl.select(fold_host(pl.lit(written))).item():
        return host
    raise InputError(f"{entry} is not a host name. Write one a line, such as example.com.")


def page_pattern(entry: str) -> str:
    pattern = re.sub(r"^https?://[^/]*/?", "/", entry)
    if not pattern.startswith(("/", "*")) or not pattern.isprintable():
        raise InputError(f"{entry} must start with / or *, as in /product/*")
    if pattern.count("*") > MAX_WILDCARDS:
        raise InputError(f"{entry} has more than {MAX_WILDCARDS} stars.")
    return pattern.rstrip("/") or "/"


def parameter_name(entry: str) -> str:
    if found := re.fullmatch(r"\??([^\s?&=#;,]{1,50})=?", entry):
        return found[1].lower()
    raise InputError(f"{entry} is not a parameter's name. Write one a line, without its value.")


def client_entry(entry: str) -> str:
    if as_network(entry):
        return entry
    if re.match(r"\d+\.\d+\.|[0-9A-Fa-f]{4}:[0-9A-Fa-f]*:", entry):
        raise InputError(f"{entry} is not an address or range. Write one a line, as 192.0.2.7 or 192.0.2.0/24.")
    if len(entry) < 3:
        raise InputError(f"{entry} is so short that it would match most user agents.")
    return entry
