"""The chart of a file's way from lines to people's page views."""

from apps.logs.accounting import Skipped
from apps.logs.models import LogFile
from apps.ui import charts, formats

CHARTED_REASONS = 11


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
