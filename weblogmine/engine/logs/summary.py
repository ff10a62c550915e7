"""The account of every line of one log."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.logs.cleaner import FATES, CleanedChunk
from weblogmine.engine.logs.masking import mask_line
from weblogmine.engine.logs.records import OPTIONAL_COLUMNS, SAMPLES_PER_REASON, Records
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.logs.signs import Signs

# Signs are read from this many views in each of a few chunks.
SIGN_VIEWS = 3000


@dataclass
class FileSummary:
    """`lines` is the sum of `skipped` and of the views saved, whose fates are settled when sessions are cut."""

    format: str = ""
    lines: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    samples: dict[str, list[str]] = field(default_factory=dict)
    skipped_members: list[dict[str, str]] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)


class Account:
    def __init__(self, settings: CleaningSettings) -> None:
        self.members: list[dict[str, str]] = []
        self._formats: Counter[str] = Counter()
        self._skipped: Counter[str] = Counter()
        self._samples: dict[str, list[str]] = {}
        self._fields: set[str] = set()
        self._signs = Signs(settings)
        self._chunks = 0

    def add_records(self, records: Records) -> None:
        self._formats[records.format] += records.frame.height + sum(records.skipped.values())
        self._skipped.update(records.skipped)
        self._fields.update(records.frame.columns)
        for reason, lines in records.samples.items():
            self._samples.setdefault(reason, []).extend(map(mask_line, lines[: self._room(reason)]))

    def add_fates(self, fates: NDArray[np.int8]) -> list[int]:
        """Returns the places of those that it would like as samples."""
        wanted = []
        for fate, count in enumerate(np.bincount(fates).tolist()):
            if fate and count:
                self._skipped[str(FATES[fate])] += count
                if room := self._room(FATES[fate]):
                    wanted += np.flatnonzero(fates == fate)[:: max(count // room, 1)][:room].tolist()
        return wanted

    def add_sample(self, fate: int, line: str) -> None:
        if self._room(FATES[fate]):
            self._samples.setdefault(str(FATES[fate]), []).append(line)

    def add_signs(self, chunk: CleanedChunk) -> None:
        self._chunks += 1
        if self._chunks in (1, 8, 64, 512):
            self._signs.add(chunk.sample_views(SIGN_VIEWS))

    def summary(self) -> FileSummary:
        return FileSummary(
            format=", ".join(name for name, _ in self._formats.most_common(3)),
            lines=self._formats.total(),
            skipped=dict((+self._skipped).most_common()),
            samples=self._samples,
            skipped_members=self.members,
            details={"fields": [name for name in OPTIONAL_COLUMNS if name in self._fields], **self._signs.details()},
        )

    def _room(self, reason: str) -> int:
        return SAMPLES_PER_REASON - len(self._samples.get(reason, ()))
