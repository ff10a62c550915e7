import math

import pytest

from apps.ui import formats
from apps.ui.templatetags.ui import breakable


@pytest.mark.parametrize(
    ("format_", "value", "text"),
    [
        (formats.count, 1234567, "1,234,567"),
        (formats.compact, 99_999, "99,999"),
        (formats.compact, 123_456, "123k"),
        (formats.compact, 999_999, "1M"),
        (formats.percent, 0, "0%"),
        (formats.percent, 0.0421, "4.2%"),
        (formats.percent, 0.00004, "0.004%"),
        (formats.percent, 1e-9, "<0.001%"),
        (formats.percent, 0.0999, "10%"),
        (formats.percent, 0.9999, "99.9%"),
        (formats.percent, 1, "100%"),
        (formats.percent, None, "–"),
        (formats.number, 1.75, "1.75"),
        (formats.number, 99.99, "100"),
        (formats.number, 12345.6, "12,346"),
        (formats.number, 1.85058e-5, "1.9e-05"),
        (formats.number, math.inf, "∞"),
        (formats.number, math.nan, "–"),
        (formats.probability, 3.06e-10, "3.1e-10"),
        (formats.probability, 0.0, "<1e-300"),
        (formats.duration, 59.6, "1m 00s"),
        (formats.duration, 3720, "1h 02m"),
    ],
)
def test_formats(format_, value, text):
    assert format_(value) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("/short", "/short"),
        ("/shop/boots/alpine.html", "…/alpine.html"),
        ("/missions/mission-sts-72.html", "mission-sts-72"),
        ("/blog/a-very-long-story-part-2", "a-very-long…rt-2"),
    ],
)
def test_shortened_keeps_what_tells_pages_apart(name, text):
    assert formats.shortened(name, 16) == text


def test_long_names_wrap_at_slashes_and_stay_text():
    assert breakable("/short/name") == "/short/name"
    assert breakable("/a-long-folder/<b>and</b>/more/") == "/a-long-folder/<wbr>&lt;b&gt;and&lt;/<wbr>b&gt;/<wbr>more/"
