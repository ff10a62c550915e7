import random
from collections import Counter
from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.cleaning import cut, parse
from tests.logs import BROWSER, NOON, line, visit
from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.sessions.cut import asset_loads, cut_days
from weblogmine.engine.sessions.days import day_bounds, days_of
from weblogmine.engine.sessions.schema import NO_REFERRER, OUTSIDE_REFERRER, SESSION_SCHEMA
from weblogmine.engine.sessions.settings import MARGIN_SECONDS, MEMORY_SECONDS, SessionSettings
from weblogmine.engine.sessions.survey import survey_days

SITE = {"hosts": ("www.example.com",), "assets_logged": False}


def at(**offset):
    return NOON + timedelta(**offset)


@pytest.mark.parametrize(
    ("heuristic", "minutes", "sessions"),
    [("duration", 30, ["ABCDE", "F"]), ("gap", 10, ["AB", "CDEF"]), ("referrer", 30, ["ABCE", "DF"])],
)
def test_the_textbook_example(heuristic, minutes, sessions):
    views = [("A", 0, "-"), ("B", 5, "/A"), ("C", 15, "/B"), ("D", 22, "-"), ("E", 30, "/C"), ("F", 31, "/D")]
    lines = [line(f"/{page}", at(minutes=minute), referrer=referrer) for page, minute, referrer in views]
    found = cut(lines, heuristic=heuristic, timeout_minutes=minutes, **SITE).sessions
    assert ["".join(pages).replace("/", "") for pages in found] == sessions


def one_by_one(views, heuristic, timeout):
    sessions = []
    for view in views:
        second, _, referrer = view
        if heuristic == "gap":
            fitting = [s for s in sessions[-1:] if second - s[-1][0] < timeout]
        elif heuristic == "duration":
            fitting = [s for s in sessions[-1:] if second - s[0][0] <= timeout]
        else:
            fitting = [s for s in sessions if second - s[-1][0] < timeout and referrer in [v[1] for v in s]]
        if fitting:
            max(fitting, key=lambda s: s[-1]).append(view)
        else:
            sessions.append([view])
    return sorted((s[0][0], len(s)) for s in sessions)


@pytest.mark.parametrize("heuristic", ["gap", "duration", "referrer"])
def test_heuristics_agree_with_taking_views_one_by_one(heuristic):
    chance = random.Random(1)
    pages, lines, expected = ["/a", "/b", "/c", "/d"], [], []
    for client in range(30):
        minutes = sorted(chance.sample(range(90), 25))
        views = [(60 * minute, chance.choice(pages), chance.choice([*pages, "-"])) for minute in minutes]
        lines += [line(page, at(seconds=second), f"192.0.2.{client}", referrer) for second, page, referrer in views]
        expected += one_by_one(views, heuristic, 360)
    people = cut(lines, heuristic=heuristic, timeout_minutes=6, **SITE).people
    assert sorted(people.select(pl.col("start") - int(NOON.timestamp()), "views").rows()) == sorted(expected)


def test_a_session_holds_its_steps_referrers_and_misses():
    lines = [
        line("/old", at(seconds=-1), referrer="https://news.example.org/x", status=301),
        line("/a", NOON, referrer="https://news.example.org/x"),
        line("/a", at(seconds=5)),
        line("/gone", at(seconds=9), referrer="/a/", status=404),
        line("/b", at(seconds=20), referrer="/a?utm_source=x"),
        line("/c", at(seconds=30)),
        line("/late", at(hours=2), status=404),
    ]
    people, key = cut(lines, **SITE).people, stable_hashes(pl.Series(["/a"]))[0]
    assert people.drop("file").schema == SESSION_SCHEMA
    assert people.drop("start", "visitor", "agent", "file").row(0, named=True) == {
        "source": "news.example.org",
        "views": 4,
        "pages": ["/a", "/b", "/c"],
        "offsets": [0, 20, 30],
        "referrers": [OUTSIDE_REFERRER, key, NO_REFERRER],
        "miss_pages": ["/old", "/gone"],
        "miss_offsets": [-1, 9],
        "miss_referrers": [OUTSIDE_REFERRER, key],
        "miss_statuses": [301, 404],
    }


def test_within_a_second_referrers_and_then_names_give_the_order():
    lines = [line("/a", referrer="/m"), line("/m", referrer="/z"), line("/z"), line("/y")]
    assert cut(lines, **SITE).sessions == [["/y", "/z", "/m", "/a"]]


def test_ranges_of_a_document_are_one_view():
    statuses = [("/a.pdf", 206), ("/a.pdf", 206), ("/b", 200), ("/a.pdf", 206)]
    outcome = cut([line(page, at(seconds=n), status=status) for n, (page, status) in enumerate(statuses)], **SITE)
    assert outcome.people.select("pages", "views").rows() == [(["/a.pdf", "/b"], 2)]
    assert outcome.days[NOON.date()].tally == {0: {"page_views": 2, "range": 2}}


def test_the_first_upload_is_credited_with_a_shared_view():
    lines = visit(["/a", "/b", "/c"])
    outcome = cut(lines[2:], lines)
    assert outcome.days[NOON.date()].tally == {0: {"page_views": 2}, 1: {"page_views": 1, "duplicate": 2}}
    assert outcome.people["file"].to_list() == [1]
    assert outcome.days[NOON.date()].samples[1]["duplicate"][0].startswith("2026-03-10 12:00:40Z GET /b 200")


def test_a_session_cookie_follows_a_visitor_from_the_landing_page_and_across_addresses():
    views = [
        ("/a", 1, "-", "-"),
        ("/b", 1, "/a", "x=1; sid=one"),
        ("/c", 2, "/b", "sid=one"),
        ("/d", 1, "-", "sid=two"),
    ]
    lines = [
        f'{line(page, at(seconds=n), f"192.0.2.{client}", referrer).strip()} "{cookie}"\n'
        for n, (page, client, referrer, cookie) in enumerate(views)
    ]
    server_format = r'LogFormat "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\" \"%{Cookie}i\"" x'
    outcome = cut(lines, cleaning={"server_format": server_format, "session_cookie": "sid"}, **SITE)
    assert outcome.sessions == [["/a", "/b", "/c"], ["/d"]]


def test_days_follow_the_clock_changes_of_their_zone():
    first, end = day_bounds(date(2026, 3, 29), "Europe/London")
    assert end - first == 23 * 3600
    days = days_of(pl.Series([first - 1, first, end - 1, end]), "Europe/London")
    assert [day.day for day in days] == [28, 29, 29, 30]


def messy_lines(chance):
    """Four days of people, robots, ties, ranges and misses, with pauses on either side of every limit."""
    pages = ["/", "/a", "/b", "/c.pdf"]
    lines = []
    for client in range(14):
        second = chance.randrange(86400)
        pauses = [0, 0, 1, 15, 50, 1799, 1800, 9000, 40000] if client > 2 else [0, 900, 1799, 1799 + 4000 * client]
        while second < 4 * 86400:
            target = chance.choices([*pages, "/s.css", "/robots.txt", "/.env"], [9, 9, 9, 9, client % 3, 0.3, 0.3])[0]
            status = chance.choice([200] * 9 + [206, 304, 301, 404]) if client else 200
            referrer = chance.choice([*pages, "-", "https://example.org/x", "https://www.google.com/"])
            agent = "curl/8" if client == 5 else BROWSER
            lines.append(
                line(target if client else "/", at(seconds=second), f"192.0.2.{client}", referrer, status, agent)
            )
            second += chance.choice(pauses)
    return lines


@pytest.mark.parametrize(
    ("seed", "heuristic", "minutes", "zone"),
    [
        (1, "gap", 30, "UTC"),
        (2, "duration", 30, "Asia/Kathmandu"),
        (3, "referrer", 30, "UTC"),
        (4, "gap", 240, "America/Havana"),
    ],
)
def test_a_day_depends_only_on_the_set_of_lines_near_it(seed, heuristic, minutes, zone):
    chance = random.Random(seed)
    lines = messy_lines(chance)
    signs = {"assets_logged": True, "agents_logged": True, "unmarked_prefetches": True}
    settings = SessionSettings(heuristic, minutes, zone, ("example.com",), **signs)
    whole = parse(lines)[1].with_columns(file=pl.lit(0, pl.Int32))
    days = days_of(whole["time"], zone).unique().sort().to_list()
    together = cut_days(whole, pl.DataFrame(), days, settings)
    assert "robot_nonstop" in pl.concat(day.excluded for day in together.values())["reason"]

    repeated = lines + chance.sample(lines, 200)
    chance.shuffle(repeated)
    files = [parse(repeated[number::3], visitor_key=b"other") for number in range(3)]
    scattered = pl.concat(rows.with_columns(file=pl.lit(n, pl.Int32)) for n, (_, rows) in enumerate(files))
    assert survey_days(scattered, days, zone) == survey_days(whole, days, zone)
    accounted = Counter({number: sum(summary.skipped.values()) for number, (summary, _) in enumerate(files)})
    for day in days:
        first, end = day_bounds(day, zone)
        near = scattered.filter(pl.col("time").is_between(first - MARGIN_SECONDS, end + MARGIN_SECONDS, "left"))
        earlier = asset_loads(scattered.lazy()).filter(pl.col("time").is_between(first - MEMORY_SECONDS, first))
        alone = cut_days(near.sample(fraction=1, shuffle=True, seed=seed), earlier.collect(), [day], settings)[day]
        assert_frame_equal(alone.people.drop("file", "visitor"), together[day].people.drop("file", "visitor"))
        assert_frame_equal(alone.excluded.drop("file", "visitor"), together[day].excluded.drop("file", "visitor"))
        accounted.update({number: sum(counts.values()) for number, counts in alone.tally.items()})
    assert accounted == {number: summary.lines for number, (summary, _) in enumerate(files)}
    views = sum(day.tally[0].get("page_views", 0) for day in together.values() if day.tally)
    assert views == sum(day.people["views"].sum() for day in together.values()) > 50
