import random
from datetime import datetime, timedelta, timezone

import polars as pl

from tests.reading import NOON
from weblogmine.engine.logs.times import parse_times

SPELLINGS = [
    *("10/Mar/2026:12:00:00 +0000", "10/Mar/2026:17:30:00 +0530", "10/Mar/2026:12:00:00.999", "10/Mar/2026 12:00:00"),
    *("10/MAR/2026:12:00:00 GMT", "10/Mar/2026:04:00:00.123 -0800", "[10/Mar/2026:12:00:00 +0000]"),
    *(
        "2026-03-10T12:00:00Z",
        "2026-03-10T13:00:00.123456789+01:00",
        "2026-03-10 12:00:00,123",
        "2026-03-10T14:00:00+02",
    ),
    *("2026/03/10 12:00:00.5", "2026-03-10 13:00:00 +0100 CET", "2026-03-10 12:00", "10-Mar-2026 12:00:00 UTC"),
    *("Tue, 10 Mar 2026 12:00:00 GMT", "Tue Mar 10 12:00:00.5 2026", "Tue Mar 10 12:00:00 UTC 2026"),
    *("10/Mar/2026:13:00:00 CET", "10/Mar/2026:14:00:00 CEST", "Mar 10 2026 07:00:00 EST", "20260310T120000Z"),
    *("10/March/2026:12:00:00 +0000", "10/Mar/2026:13:00:00:123 +0100"),
    *(f"{NOON}", f"{NOON}.999", f"{NOON}999", f"{NOON}999999", f"{NOON}999999999", "1.773144e9"),
]
NOT_TIMES = ["", "-", None, "31/Feb/2026:12:00:00 +0000", "10/03/2026 12:00:00", "0", "0.004", "1e999", "nan"]
NOT_TIMES += ["0001-01-01T00:00:00Z", "2026-03-10T12:00:00 CST", "2026-03-10T25:00:00Z", "éé/ééé/éééé:éé:éé:éé"]


def test_spellings_together_and_alone():
    expected = dict.fromkeys(SPELLINGS, NOON) | dict.fromkeys(NOT_TIMES)
    assert dict(zip(expected, parse_times(pl.Series(list(expected))), strict=True)) == expected
    assert {text: parse_times(pl.Series([text], dtype=pl.String))[0] for text in expected} == expected


def test_agrees_with_the_standard_library():
    rng = random.Random(0)
    zones = [timezone(timedelta(minutes=15 * rng.randrange(-48, 56))) for _ in range(500)]
    times = [datetime.fromtimestamp(rng.randrange(8 * 10**8, 4 * 10**9), zone) for zone in zones]
    texts = [rng.choice([f"{time:%d/%b/%Y:%H:%M:%S %z}", time.isoformat()]) for time in times]
    assert parse_times(pl.Series(texts)).to_list() == [time.timestamp() for time in times]
