from fractions import Fraction

import pytest

from weblogmine.engine.errors import InputError
from weblogmine.engine.patterns.thresholds import (
    automatic_support,
    deeper_support,
    format_share,
    min_count,
    parse_share,
)


@pytest.mark.parametrize("text", ["0.005", ".005", " 0.5% ", "0.5 %", "5e-3", "1/200", "1 / 200", "1/2%"])
def test_ways_to_write_a_share(text):
    assert parse_share(text) == Fraction(1, 200)


@pytest.mark.parametrize(
    "text", ["", "5", "101%", "-0.1", "0,5", "1/0", "nan", "inf", "0.1 2", "1e-999999999", "1e-99", "0." + "3" * 99]
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="minimum support must be a share from 0 to 1"):
        parse_share(text, "minimum support")


@pytest.mark.parametrize("text", ["0", "1", "0.0000001", "2/9", "0.25", "1/1073741824", "1e-38", "1/" + "9" * 28])
def test_a_share_survives_being_stored_as_text(text):
    assert parse_share(format_share(parse_share(text))) == Fraction(text)


def test_counts_are_exact_where_floats_are_not():
    assert min_count(parse_share("0.07"), 100) == 7
    assert min_count(parse_share("0"), 100) == 1


@pytest.mark.parametrize(
    ("sessions", "usual", "deeper"),
    [(0, 1, 1), (1, 1, 1), (9, 2, 2), (500, 5, 3), (2000, 10, 4), (120_000, 120, 24), (5_000_000, 2500, 500)],
)
def test_sessions_that_the_automatic_support_asks_for(sessions, usual, deeper):
    assert min_count(automatic_support(sessions), sessions) == usual
    assert min_count(deeper_support(sessions), sessions) == deeper
