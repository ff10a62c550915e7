"""Goal explanations at a 1% goal rate: how often causes are found or invented, and the cost on a large site."""

import argparse
import resource
import time
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.explain.goals import GoalReport, explain_goal
from weblogmine.engine.sessions.visits import Visits
from weblogmine.engine.simulate.conversions import GOAL, viewed, with_purchases
from weblogmine.engine.simulate.traffic import simulate

Causes = set[frozenset[str]]
EFFECT = 8


def confirmed(report: GoalReport) -> Causes:
    rules = report.explanation.rules if report.explanation else []
    return {frozenset(rule.conditions) for rule in rules if rule.confirmed and rule.outcome == 1}


def scenarios(visits: Visits) -> Iterator[tuple[str, NDArray, Causes]]:
    """Each with the sessions' relative chances of converting, and the rules that should come out."""
    views = visits.frame["pages"].explode().value_counts().sort("count", "pages", descending=True)["pages"]
    pages = views.filter(~views.str.ends_with("/")).head(2).to_list()
    either = viewed(visits, pages[0]) | viewed(visits, pages[1])
    phone = visits.frame["agent"].str.contains("Mobile").to_numpy()
    news = visits.frame["source"].eq_missing("news.example.org").to_numpy()
    evening = visits.starts // 3600 % 24 >= 18
    yield "two pages", np.where(either, EFFECT, 1), {frozenset([f"viewed {page}"]) for page in pages}
    yield (
        "phone and source",
        np.where(phone & news, EFFECT, 1),
        {frozenset(["used a phone", "came from news.example.org"])},
    )
    yield "evening", np.where(evening, EFFECT, 1), {frozenset(["came between 18:00 and 24:00"])}
    yield "no cause", np.ones(len(visits)), set()
    yield "length alone", visits.frame["pages"].list.n_unique().to_numpy() ** 2, set()


def quality(sessions: int, repeats: int) -> None:
    visits = simulate("tree", pages=200, sessions=sessions).visits
    print(f"{'scenario':18}{'planted':>9}{'confirmed':>11}{'other rules confirmed':>23}")
    for name, weights, planted in scenarios(visits):
        found = [confirmed(explain_goal(with_purchases(visits, weights, seed=n + 1), GOAL)) for n in range(repeats)]
        right, other = sum(len(each & planted) for each in found), sum(len(each - planted) for each in found)
        print(f"{name:18}{len(planted) * repeats:9}{right:11}{other:23}")


def scale(sessions: int, pages: int) -> None:
    """A fifth of the sessions are simulated, and repeated as other visitors' with fresh draws for the goal."""
    frame = pl.concat([simulate("tree", pages=pages, sessions=sessions // 5).visits.frame] * 5)
    visits = Visits(frame.with_columns(visitor=pl.int_range(pl.len())))
    weights = np.prod([weights for _, weights, planted in scenarios(visits) if planted], axis=0)
    visits = with_purchases(visits, weights, seed=1)
    started = time.process_time()
    report = explain_goal(visits, GOAL)
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(visits):,} sessions, {len(visits.names):,} pages, {len(confirmed(report))} rules")
    print(f"{seconds:.1f} s of CPU; {peak:,.0f} MB at the peak, simulation included")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["quality", "scale"])
    parser.add_argument("--sessions", type=int, help="default: 40,000 for quality and 1,000,000 for scale")
    parser.add_argument("--pages", type=int, default=5000, help="for scale")
    parser.add_argument("--repeats", type=int, default=50, help="for quality")
    options = parser.parse_args()
    if options.measure == "quality":
        quality(options.sessions or 40_000, options.repeats)
    else:
        scale(options.sessions or 1_000_000, options.pages)


if __name__ == "__main__":
    main()
