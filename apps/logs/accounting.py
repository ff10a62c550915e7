"""A file's way from lines to people's page views."""

from dataclasses import dataclass

from apps.logs.models import LogFile
from apps.ui import charts, formats
from weblogmine.engine.logs.reasons import explanation, label

SAMPLES = 5
# Samples are stored with each day, so a long file's are taken from its first days.
SAMPLED_DAYS = 100
CHARTED_REASONS = 11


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
        return self.reason.startswith("robot_") or self.reason == "staff"


def skipped_lines(file: LogFile) -> list[Skipped]:
    """Largest first."""
    samples = _samples(file)
    return [
        Skipped(
            reason, label(reason), explanation(reason), lines, lines / file.lines, samples.get(reason, [])[:SAMPLES]
        )
        for reason, lines in sorted(file.skipped.items(), key=lambda item: (-item[1], item[0]))
        if lines
    ]


def waterfall(file: LogFile, skipped: list[Skipped]) -> charts.Figure:
    """Each reason's bar is what it takes from the lines that are left."""
    steps = [(row.label, row.lines) for row in skipped[:CHARTED_REASONS]]
    if rest := sum(row.lines for row in skipped[CHARTED_REASONS:]):
        steps.append(("Other reasons", rest))
    bars, left = [("Lines", file.lines, 0, "var(--chart-4)", "")], file.lines
    for name, lines in steps:
        left -= lines
        bars.append((name, lines, left, "var(--chart-edge)", "−"))
    bars.append(("Baskets" if file.holds_baskets else "Page views", file.page_views, 0, "var(--chart-1)", ""))
    names, lengths, bases, colours, signs = zip(*bars, strict=True)
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": names,
        "x": lengths,
        "base": bases,
        "marker": {"color": colours},
        "text": [sign + formats.count(length) for sign, length in zip(signs, lengths, strict=True)],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    return charts.figure(
        trace,
        height=30 * len(bars) + 20,
        showlegend=False,
        margin={"l": 10, "r": 70, "t": 5, "b": 5},
        xaxis={"visible": False, "range": [0, file.lines]},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False, "automargin": True},
    )


def _samples(file: LogFile) -> dict[str, list[str]]:
    samples = {reason: list(lines) for reason, lines in file.summary.get("samples", {}).items()}
    if file.first_request:
        days = file.site.segments.filter(day__gte=file.first_request.astimezone(file.site.zone).date())
        for by_file in days.values_list("samples", flat=True)[:SAMPLED_DAYS]:
            for reason, lines in by_file.get(str(file.id), {}).items():
                samples.setdefault(reason, []).extend(lines)
    return samples
