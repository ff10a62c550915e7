"""How long each page of the dashboard takes on a large site, and how many queries it makes.

Warm is a web process that has the run in memory, though not the graph's layout. Cold is one that has yet to load it.
"""

import argparse
import os
import statistics
import time
from datetime import date, timedelta
from typing import Any

import django
import polars as pl

from benchmarks.harness import scratch
from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.traffic import DAY, simulate

FIRST_DAY = date(2025, 3, 3)
DAYS_SIMULATED = 7
# Beyond this, the simulated week is repeated on the weeks after it.
SESSIONS_SIMULATED = 200_000


def store_site(sessions: int, pages: int) -> Any:
    """Stores the sessions as `ingest` would, without writing and reading a log."""
    from apps.logs.models import Segment
    from apps.logs.segments import save_segment, session_rows, store_sessions
    from apps.sites.services import create_site

    site, size = create_site(name="benchmark"), min(sessions, SESSIONS_SIMULATED)
    plan = Plan(share=0.004)
    week = simulate(pages=pages, sessions=size, days=DAYS_SIMULATED, plan=plan, first_day=FIRST_DAY).visits.frame
    weeks = [week.with_columns(pl.col("start") + n * DAYS_SIMULATED * DAY) for n in range(-(-sessions // size))]
    for (number,), people in pl.concat(weeks).head(sessions).group_by(pl.col("start") // DAY, maintain_order=True):
        day, digest = date(1970, 1, 1) + timedelta(number), store_sessions(site, people)
        segment = Segment(
            site=site, day=day, digest=digest, session_count=len(people), view_count=int(people["views"].sum())
        )
        save_segment(segment, session_rows(people.with_columns(file=0)))
    return site


def mine(site: Any, support: str) -> Any:
    from apps.jobs.inline import without_workers, work
    from apps.jobs.queue import enqueue

    site.min_support = support
    site.save()
    with without_workers():
        enqueue(site, "remine", group="logs", trigger="command")
    work(site)
    run = site.runs.first()
    if run.error:
        raise SystemExit(run.error)
    return run


def addresses(run: Any, earlier: Any) -> dict[str, str]:
    """The costliest case of each page: the busiest page and the commonest rule."""
    from apps.dashboard.rule_stories import rule_url
    from apps.dashboard.shown import Shown
    from apps.ui.links import site_url

    shown = Shown(run.site, run, {})
    busiest = shown.results.pages.sort("sessions")["page"][-1]
    rule = run.rules.order_by("-count").first()
    return {
        "overview": shown.url("overview"),
        "pages": shown.url("pages"),
        "page": shown.url("page", page=busiest),
        "paths": shown.url("paths"),
        "paths, 5 steps": shown.url("paths", page=busiest, steps=5),
        "rules": shown.url("rules"),
        "rules, all by count": shown.url("rules", show="all", sort="-count"),
        "rules, all by cohesion": shown.url("rules", show="all", sort="-cohesion", p=400),
        "rules, filtered": shown.url("rules", show="all", page="Guides", min_lift=2, length=3),
        "rule": rule_url(shown, rule.antecedent_pages, rule.consequent_pages),
        "frequent sets": shown.url("itemsets", kind="closed"),
        "graph": shown.url("graph"),
        "graph, 160 pages": shown.url("graph", size=160),
        "graph, focused": shown.url("graph", page=busiest),
        "graph, sections": shown.url("graph", by="section"),
        "graph, matrix": shown.url("graph", view="matrix"),
        "runs": shown.url("runs"),
        "comparison": shown.url("compare", before=earlier.id, after=run.id),
        "advice": site_url("advice:list", shown.slug),
    }


def time_page(client: Any, address: str, repeats: int, cold: bool) -> tuple[float, int]:
    """The median in milliseconds, and the number of queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from apps.dashboard import graphs, results

    times = []
    for _ in range(repeats):
        graphs._graph.cache_clear()
        if cold:
            results.forget_results()
        with CaptureQueriesContext(connection) as queries:
            start = time.perf_counter()
            response = client.get(address)
            times.append(1000 * (time.perf_counter() - start))
        if response.status_code != 200:
            raise SystemExit(f"{address} answered {response.status_code}")
    return statistics.median(times), len(queries)


def report(run: Any, earlier: Any, repeats: int) -> None:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    owner = User.objects.create(username=run.site.folder)
    run.site.memberships.create(user=owner, role="owner")
    client = Client(headers={"host": "localhost"})
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    step = run.site.jobs.get(kind="summarise", group=run.group)
    size = f"{run.session_count:,} sessions, {run.rule_count:,} rules"
    print(f"{connection.vendor}: {size}; summed up in {step.seconds:.2f} s")
    print(f"{'page':24}{'cold ms':>9}{'warm ms':>9}{'queries':>9}")
    for name, address in addresses(run, earlier).items():
        cold, _ = time_page(client, address, 3, cold=True)
        warm, queries = time_page(client, address, repeats, cold=False)
        print(f"{name:24}{cold:9.0f}{warm:9.0f}{queries:9}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1_000_000)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--support", default="0.00021", help="sets how many rules there are")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    with scratch():
        os.environ["DJANGO_SETTINGS_MODULE"] = "weblogmine.settings"
        django.setup()
        from apps.sites.database import prepare_database

        prepare_database()
        site = store_site(options.sessions, options.pages)
        site.window_days = 2
        earlier = mine(site, "0.005")
        site.window_days = None
        report(mine(site, options.support), earlier, options.repeats)
        site.delete()


if __name__ == "__main__":
    main()
