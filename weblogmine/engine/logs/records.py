"""What every log format is read into, before any cleaning."""

from dataclasses import dataclass, field

import polars as pl

# Every frame has these. Text columns may be String or Categorical.
#   time     Int64, whole seconds since the epoch, UTC
#   client   the visitor's address or host name: forwarded-for resolved, no port
#   method   as logged
#   target   as logged, with its query; may be an absolute address
#   status   Int16
REQUIRED_COLUMNS = ("time", "client", "method", "target", "status")

# A frame has each of these only if its format logs it. "-" and "" are null.
#   purpose  the Sec-Purpose, Purpose or X-Moz request header
OPTIONAL_COLUMNS = ("host", "referrer", "agent", "cookie", "purpose", "content_type")

SAMPLES_PER_REASON = 5


@dataclass(frozen=True)
class Records:
    """A bounded run of lines from one log: a row for each request, and the lines that were none."""

    frame: pl.DataFrame
    format: str
    ignore_case: bool = False
    # Reason -> how many lines, and a few of them, not yet masked.
    skipped: dict[str, int] = field(default_factory=dict)
    samples: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class SkippedMember:
    """A member of an archive that is no access log."""

    name: str
    cause: str
