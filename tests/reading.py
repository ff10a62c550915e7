"""Small conveniences for testing the log readers."""

import io
from collections import Counter
from dataclasses import dataclass

from weblogmine.engine.logs.reader import read_log
from weblogmine.engine.logs.records import Records, SkippedMember

NOON = 1_773_144_000  # 2026-03-10 12:00:00 UTC
AGENT = "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0"
REFERRER = "https://example.com/from"


def combined(target="/a", *, who="192.0.2.1 - -", time="10/Mar/2026:12:00:00 +0000", agent=AGENT, extra=""):
    return f'{who} [{time}] "GET {target} HTTP/1.1" 200 512 "{REFERRER}" "{agent}"{extra}'


@dataclass
class Reading:
    rows: list[dict]
    skipped: Counter
    formats: set[str]
    members: list[SkippedMember]

    @property
    def targets(self):
        return sorted(row["target"] for row in self.rows)


def read(content, server_format=""):
    """Takes bytes, or lines."""
    data = content if isinstance(content, bytes) else "".join(f"{line}\n" for line in content).encode()
    results = list(read_log(io.BytesIO(data), server_format=server_format))
    runs = [result for result in results if isinstance(result, Records)]
    return Reading(
        [row for run in runs for row in run.frame.to_dicts()],
        sum((Counter(run.skipped) for run in runs), Counter()),
        {run.format for run in runs},
        [result for result in results if isinstance(result, SkippedMember)],
    )


def row(*lines, server_format=""):
    """The one request in these lines, without its empty fields."""
    (only,) = read(lines, server_format).rows
    return {name: value for name, value in only.items() if value is not None}
