"""A stored report, with the shares and selections that its page shows."""

from collections.abc import Iterator
from typing import Any

from apps.ui import charts
from apps.ui.formats import count

Data = dict[str, Any]

CONVERTS = 1
MAX_LEAVES_SIDE_BY_SIDE = 6
MAX_LEVELS_ACROSS = 4
MAX_ROUGH_RULES = 20


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def describe(explanation: Data, *, focus: int | None = None) -> Data:
    """`focus` is the one class of interest, if there is one: every rate is then that class's."""
    rules = [_finding(rule, explanation, focus) for rule in explanation["rules"]]
    largest = max(_focus_share(node, focus) for node in _walk(explanation["tree"]))
    return {
        "classes": explanation["classes"],
        "rules": rules,
        "confirmed": any(rule["confirmed"] for rule in rules),
        "estimate": _estimate(explanation["estimate"], focus),
        "tree": _node(explanation["tree"], explanation["classes"], focus, largest or 1),
        "layout": _layout(explanation["tree"]),
        "cut_short": explanation["cut_short"],
        "rough": explanation["rough"] and _rough(explanation["rough"], explanation["classes"], focus),
    }


def rule_rows(explanation: Data) -> Iterator[Data]:
    held_out = sum(explanation["estimate"]["actual"])
    for rule in explanation["rules"]:
        yield {
            "if": " AND ".join(rule["conditions"]),
            "then": explanation["classes"][rule["outcome"]],
            "matched": rule["matched"],
            "confidence": share(rule["correct"], rule["matched"]),
            "held_out_matched": rule["held_out_matched"],
            "held_out_coverage": share(rule["held_out_matched"], held_out),
            "held_out_accuracy": share(rule["held_out_correct"], rule["held_out_matched"]),
            "held_out_lift": share(rule["held_out_correct"], rule["held_out_expected"]),
            "confirmed": rule["confirmed"],
        }


def rate_chart(timeline: Data) -> charts.Figure:
    totals = list(zip(timeline["conversions"], timeline["sessions"], strict=True))
    # Left alone, Plotly puts hours between a few days, and milliseconds around one point.
    ticks = {"type": "category"} if len(totals) < 8 else {"type": "date"}
    figure = charts.lines(
        timeline["starts"],
        {"Goal rate": [share(*total) for total in totals]},
        height=240,
        xaxis=charts.axis(f"Goal rate by {timeline['unit']}", **ticks),
        yaxis=charts.axis(tickformat=".2~%", rangemode="tozero"),
    )
    notes = [f"{count(conversions)} of {count(sessions)}" for conversions, sessions in totals]
    figure["data"][0] |= {"customdata": notes, "hovertemplate": "%{y:.2%} (%{customdata})<extra></extra>"}
    return figure


def _walk(node: Data) -> Iterator[Data]:
    yield node
    for child in node["children"]:
        yield from _walk(child)


def _levels(node: Data) -> int:
    return 1 + max(map(_levels, node["children"]), default=0)


def _layout(tree: Data) -> str:
    """The CSS class of the best drawing that fits a wide screen."""
    if sum(not node["children"] for node in _walk(tree)) <= MAX_LEAVES_SIDE_BY_SIDE:
        return "side-by-side"
    return "across" if _levels(tree) <= MAX_LEVELS_ACROSS else ""


def _focus_share(node: Data, focus: int | None) -> float:
    return 1 if focus is None else share(node["counts"][focus], sum(node["counts"])) or 0


def _node(node: Data, classes: list[str], focus: int | None, largest: float) -> Data:
    counts, size = node["counts"], sum(node["counts"])
    shown = counts.index(max(counts)) if focus is None else focus
    return node | {
        "size": size,
        "share": share(counts[shown], size),
        "outcome": classes[shown],
        "width": f"{100 * counts[shown] / (size or 1) / largest:.1f}",
        "colour": charts.colour(shown if focus is None else 0),
        "children": [_node(child, classes, focus, largest) for child in node["children"]],
    }


def _of_focus(rule: Data, focus: int | None, correct: float, matched: int) -> float:
    """With two classes, a rule for the other one is told by how rare it makes the focus."""
    return correct if focus in (None, rule["outcome"]) else matched - correct


def _finding(rule: Data, explanation: Data, focus: int | None) -> Data:
    tried = rule["held_out_matched"]
    hits = _of_focus(rule, focus, rule["held_out_correct"], tried)
    return rule | {
        "then": explanation["classes"][rule["outcome"]],
        "confidence": share(_of_focus(rule, focus, rule["correct"], rule["matched"]), rule["matched"]),
        "coverage": share(tried, sum(explanation["estimate"]["actual"])),
        "accuracy": share(hits, tried),
        "lift": share(hits, _of_focus(rule, focus, rule["held_out_expected"], tried)),
    }


def _estimate(estimate: Data, focus: int | None) -> Data:
    rows = sum(estimate["actual"])
    actual, predicted, correct = (
        sum(estimate[key]) if focus is None else estimate[key][focus] for key in ("actual", "predicted", "correct")
    )
    return {
        "rows": rows,
        "coverage": share(predicted, rows),
        "accuracy": share(correct, predicted),
        "recall": share(correct, actual),
        "baseline": share(max(estimate["actual"]) if focus is None else actual, rows),
    }


def _rough(rough: Data, classes: list[str], focus: int | None) -> Data:
    possible = [rule for rule in rough["possible"] if focus in (None, rule["outcome"])]
    return rough | {
        "approximations": list(zip(classes, rough["lower"], rough["upper"], strict=True)),
        "lists": [
            ("Certain rules", _statements(rough["certain"], classes)),
            ("Possible rules", _statements(possible, classes)),
        ],
    }


def _statements(rules: list[Data], classes: list[str]) -> Data:
    shown = [
        rule | {"then": classes[rule["outcome"]], "confidence": share(rule["correct"], rule["matched"])}
        for rule in rules
    ]
    return {"first": shown[:MAX_ROUGH_RULES], "rest": shown[MAX_ROUGH_RULES:]}
