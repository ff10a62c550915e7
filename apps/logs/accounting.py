"""A file's skipped lines, by reason."""

from dataclasses import dataclass

from apps.logs.models import LogFile
from weblogmine.engine.logs.reasons import SESSION_REASONS, explanation, label
from weblogmine.engine.logs.records import SAMPLES_PER_REASON

# Samples are stored with each day, so a long file's are taken from its first days.
SAMPLED_DAYS = 100


@dataclass(frozen=True)
class Skipped:
    reason: str
    label: str
    explanation: str
    lines: int
    share: float
    samples: list[str]

    @property
    def has_sessions(self) -> bool:
        return self.reason in SESSION_REASONS


def skipped_lines(file: LogFile) -> list[Skipped]:
    """Largest first."""
    samples = _samples(file)
    return [
        Skipped(reason, label(reason), explanation(reason), lines, lines / file.lines, samples.get(reason, []))
        for reason, lines in sorted(file.skipped.items(), key=lambda item: (-item[1], item[0]))
        if lines
    ]


def _samples(file: LogFile) -> dict[str, list[str]]:
    samples = {reason: list(lines) for reason, lines in file.summary.get("samples", {}).items()}
    if file.first_request:
        days = file.site.segments.filter(day__gte=file.first_request.astimezone(file.site.zone).date())
        for by_file in days.values_list("samples", flat=True)[:SAMPLED_DAYS]:
            for reason, lines in by_file.get(str(file.id), {}).items():
                samples.setdefault(reason, []).extend(lines)
    return {reason: lines[:SAMPLES_PER_REASON] for reason, lines in samples.items()}
