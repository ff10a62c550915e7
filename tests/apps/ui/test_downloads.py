import csv
import json

import pytest

from apps.ui.downloads import csv_lines, json_lines, jsonl_lines


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("/a;=cmd|x", "/a;'=cmd|x"),
        ("/a?b=-1", "/a?b=-1"),
        (-0.5, "-0.5"),
        (["=a", "/b"], '["=a", "/b"]'),
    ],
)
def test_formulas_stay_text(text, cell):
    assert list(csv.reader(csv_lines([{"page": text}]))) == [["page"], [cell]]


def test_json_is_strict_and_unaltered():
    rows = [{"page": "=1", "conviction": float("inf")}, {"page": "/é", "conviction": float("nan")}]
    expected = [{"page": "=1", "conviction": "Infinity"}, {"page": "/é", "conviction": None}]
    assert list(map(json.loads, jsonl_lines(rows))) == expected
    assert json.loads("".join(json_lines(rows))) == expected
