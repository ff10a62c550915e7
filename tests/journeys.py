"""Sessions written as text: "/a /b < /c" clicks /b on /a, presses Back, and clicks /c on /a.

"/gone!404" is a click that meets that status, and "/a:120" stays for that many seconds.
"""

import polars as pl

from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.sessions.schema import NO_REFERRER, SESSION_SCHEMA
from weblogmine.engine.sessions.visits import Visits

START = 1_772_445_600  # 2 March 2026, 10:00 UTC


def visits_of(routes, *, referrers=True, asks_again=False, gap=60, one_visitor=False):
    """`routes` gives each text and how many sessions follow it. They take turns."""
    turns = sorted(((turn + 0.5) / count, text) for text, count in routes.items() for turn in range(count))
    rows = {text: _session(text, referrers, asks_again) for text in routes}
    return visits_from(
        [(START + gap * number, 0 if one_visitor else number, rows[text]) for number, (_, text) in enumerate(turns)]
    )


def in_order(texts, gap=60):
    rows = {text: _session(text, True, False) for text in set(texts)}
    return visits_from([(START + gap * number, number, rows[text]) for number, text in enumerate(texts)])


def visits_from(sessions):
    rows = [(start, visitor, "", None, *rest) for start, visitor, rest in sessions]
    return Visits(pl.DataFrame(rows, schema=SESSION_SCHEMA, orient="row"))


def _session(text, referrers, asks_again):
    def key(history):
        return stable_hashes(pl.Series([history[-1]]))[0] if history and referrers else NO_REFERRER

    history, steps, misses, now = [], [], [], 0
    for word in text.split():
        page, _, stay = word.partition(":")
        if page == "<":
            history.pop()
            steps += [(history[-1], now, key(history[:-1]))] * asks_again
        elif "!" in page:
            address, status = page.split("!")
            misses.append((address, now, key(history), int(status)))
            stay = "0" if status.startswith("3") else stay
        else:
            steps.append((page, now, key(history)))
            history.append(page)
        now += int(stay or 20)
    columns = [[row[place] for row in rows] for rows, width in ((steps, 3), (misses, 4)) for place in range(width)]
    return (len(steps), *columns)
