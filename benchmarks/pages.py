"""How long each page of a large site takes, and how many queries it makes.

Warm is a web process that has the run in memory, though not the graph's layout. Cold is one that has yet to load it.
"""

import argparse
import statistics
import time
from datetime import date, timedelta
from typing import Any

import polars as pl

from benchmarks.harness import scratch
from benchmarks.running import set_up_django, wait_for_jobs
from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.sample import SAMPLE_GOAL
from weblogmine.engine.simulate.traffic import DAY, simulate

FIRST_DAY = date(2025, 3, 3)
DAYS_SIMULATED = 7
# Beyond this, the simulated week is repeated on the weeks after it.
SESSIONS_SIMULATED = 200_000
PEOPLE_PER_ROBOT = 2
LINKS_PER_PAGE = 40
API_CALLS = ("rules", "rules?trusted=true&sort=-lift", "advice", "suggestions?page=/")


def store_site(sessions: int, pages: int) -> Any:
    """Stores the sessions as `ingest` would, without writing and reading a log."""
    from apps.logs.segments import new_segment, save_segment, session_columns
    from apps.sites.services import create_site

    site, size = create_site(name="benchmark"), min(sessions, SESSIONS_SIMULATED)
    file = site.files.create(name="access.log", size=0, state="read")
    plan = Plan(share=0.004)
    week = simulate(pages=pages, sessions=size, days=DAYS_SIMULATED, plan=plan, first_day=FIRST_DAY).visits.frame
    weeks = [week.with_columns(pl.col("start") + n * DAYS_SIMULATED * DAY) for n in range(-(-sessions // size))]
    for (number,), people in pl.concat(weeks).head(sessions).group_by(pl.col("start") // DAY, maintain_order=True):
        robots = people.gather_every(PEOPLE_PER_ROBOT).with_columns(reason=pl.lit("robot_agent"))
        day = date(1970, 1, 1) + timedelta(number)
        segment = new_segment(site, people, day=day, excluded={"robot_agent": len(robots)})
        save_segment(segment, *(session_columns(rows.with_columns(file=file.id)) for rows in (people, robots)))
    return site


def mine(site: Any, support: str) -> Any:
    from apps.jobs.inline import without_workers, work
    from apps.jobs.queue import enqueue

    site.min_support = support
    site.save()
    with without_workers():
        enqueue(site, "remine", group="logs", trigger="command")
    work(site)
    wait_for_jobs(site, after_run=True)
    return site.runs.first()


def analyse(run: Any) -> None:
    """Gives every other page something to show."""
    from django.core.files.base import ContentFile

    from apps.advice.link_maps import save_link_map
    from apps.dashboard.results import results_of
    from apps.goals.services import add_goal
    from apps.jobs.inline import without_workers, work
    from apps.recommend.models import Evaluation
    from apps.recommend.services import request_training, start_evaluation

    site, pages = run.site, results_of(run).pages["page"].to_list()
    links = "".join(f"{source},{target}\n" for source in pages for target in pages[:LINKS_PER_PAGE])
    save_link_map(site, [ContentFile(f"source,target\n{links}".encode(), name="links.csv")])
    with without_workers():
        add_goal(site, page=SAMPLE_GOAL)
        start_evaluation(Evaluation(site=site, split="days"))
        request_training(site)
    work(site)
    wait_for_jobs(site, after_run=True)


def addresses(run: Any, earlier: Any) -> dict[str, str]:
    """Every tab of the menu and the pages under them, with the busiest page and the commonest rule."""
    from django.urls import reverse

    from apps.dashboard.rule_stories import rule_url
    from apps.dashboard.shown import Shown
    from apps.ui.links import site_url
    from apps.ui.navigation import SECTIONS

    site, shown = run.site, Shown(run.site, run, {})
    busiest = shown.results.pages.sort("sessions")["page"][-1]
    rule = run.rules.order_by("-count").first()
    tabs = {label.lower(): site_url(view, site.slug) for tabs in SECTIONS.values() for label, view, *_ in tabs}
    return tabs | {
        "page": shown.url("page", page=busiest),
        "paths, 5 steps": shown.url("paths", page=busiest, steps=5),
        "rules, all by count": shown.url("rules", show="all", sort="-count"),
        "rules, all by cohesion": shown.url("rules", show="all", sort="-cohesion", p=400),
        "rules, filtered": shown.url("rules", show="all", page="Guides", min_lift=2, length=3),
        "rule": rule_url(shown, rule.antecedent_pages, rule.consequent_pages),
        "graph, 160 pages": shown.url("graph", size=160),
        "graph, focused": shown.url("graph", page=busiest),
        "graph, sections": shown.url("graph", by="section"),
        "graph, matrix": shown.url("graph", view="matrix"),
        "comparison": shown.url("compare", before=earlier.id, after=run.id),
        "one item of advice": reverse("advice:item", args=[site.slug, run.advice.first().key]),
        "placement of a page": site_url("advice:placement", site.slug, page=busiest),
        "recommendations, asked": site_url("recommend:playground", site.slug, page=busiest),
        "goal": site.goals.get().get_absolute_url(),
        "file": reverse("logs:file", args=[site.slug, site.files.get().id]),
        "excluded, last page": site_url("logs:excluded", site.slug, p=run.session_count),
        "all sites": reverse("sites:list"),
        **{f"API {call}": reverse("api:api-root") + call for call in API_CALLS},
    }


def forget(*, everything: bool) -> None:
    """A graph is laid out afresh even when warm, as there are too many graphs to keep."""
    from apps.advice import audience, link_maps
    from apps.dashboard import graphs, results
    from apps.recommend import serving

    graphs._graph.cache_clear()
    if everything:
        results._kept.clear()
        for load in (audience._read, link_maps._stored, serving.load_suggester):
            load.cache_clear()


def time_page(client: Any, address: str, repeats: int, cold: bool) -> tuple[float, int]:
    """The median in milliseconds, and the number of queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    times = []
    for _ in range(repeats):
        forget(everything=cold)
        with CaptureQueriesContext(connection) as queries:
            start = time.perf_counter()
            response = client.get(address)
            times.append(1000 * (time.perf_counter() - start))
        if response.status_code != 200:
            raise SystemExit(f"{address} answered {response.status_code}")
    return statistics.median(times), len(queries)


def owner_client(site: Any) -> Any:
    from django.contrib.auth.models import User
    from django.test import Client

    from apps.accounts.access import add_owner
    from apps.accounts.tokens import issue_token

    owner, _ = User.objects.get_or_create(username=site.folder)
    add_owner(owner, site)
    token = issue_token(site, creator=owner, name="benchmark", scope="read")
    client = Client(headers={"host": "localhost", "authorization": f"Bearer {token}"})
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    return client


def report(run: Any, earlier: Any, repeats: int) -> None:
    from django.db import connection

    client = owner_client(run.site)
    step = run.site.jobs.get(kind="summarise", group=run.group)
    size = f"{run.session_count:,} sessions, {run.rule_count:,} rules"
    print(f"{connection.vendor}: {size}; summed up in {step.seconds:.2f} s")
    print(f"{'page':34}{'cold ms':>9}{'warm ms':>9}{'queries':>9}")
    for name, address in addresses(run, earlier).items():
        cold, _ = time_page(client, address, 3, cold=True)
        warm, queries = time_page(client, address, repeats, cold=False)
        print(f"{name:34}{cold:9.0f}{warm:9.0f}{queries:9}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1_000_000)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--support", default="0.00021", help="sets how many rules there are")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    with scratch():
        set_up_django()
        site = store_site(options.sessions, options.pages)
        site.window_days = 2
        earlier = mine(site, "0.005")
        site.window_days = None
        run = mine(site, options.support)
        analyse(run)
        report(run, earlier, options.repeats)
        site.delete()


if __name__ == "__main__":
    main()
