"""Whether advice finds planted faults, stays quiet without them, and finds links removed from a real log."""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl

from benchmarks.harness import scratch, weblogmine
from benchmarks.surfer import Back, Surfer, Surfing
from weblogmine.engine.advice.advise import advise
from weblogmine.engine.advice.detours import MIN_SESSIONS
from weblogmine.engine.advice.item import Item
from weblogmine.engine.advice.journeys import trace
from weblogmine.engine.advice.long_ways import LongWays
from weblogmine.engine.advice.structure import Structure
from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.sessions.schema import NO_REFERRER, SESSION_SCHEMA
from weblogmine.engine.sessions.visits import Visits
from weblogmine.engine.simulate.faults import NOTHING, Plan
from weblogmine.engine.simulate.site import SHAPES, Shape
from weblogmine.engine.simulate.traffic import simulate
from weblogmine.engine.simulate.walk import Habits

Answers = dict[str, list[tuple[str, ...]]]
Link = tuple[str, str]
# The sessions, the planted answers, and a test of whether the site has a link.
Trial = tuple[Visits, Answers, Callable[[str, str], bool]]

TOP = 10
WELL_USED = 10


def found(items: list[Item], answers: Answers) -> dict[str, int]:
    """By kind, how many planted faults rank within twice their number."""
    ranked = {kind: [_identity(item) for item in items if item.kind == kind] for kind in answers}
    return {kind: len(set(planted) & set(ranked[kind][: 2 * len(planted)])) for kind, planted in answers.items()}


def _identity(item: Item) -> tuple[str, ...]:
    if item.kind == "hub":
        return tuple(sorted(item.facts["pages"]))
    return (item.target,) if item.kind == "buried" else (item.source, item.target)


def without_referrers(visits: Visits) -> Visits:
    blank = pl.col("referrers", "miss_referrers").list.eval(pl.element() * 0 + NO_REFERRER)
    return Visits(visits.frame.with_columns(blank))


def simulated(shape: Shape, sessions: int, planted: bool, seed: int) -> Trial:
    habits = Habits(reloads_on_back=(0.3, 0, 1)[seed % 3])
    run = simulate(shape, sessions=sessions, plan=Plan() if planted else NOTHING, habits=habits, seed=seed)
    page = run.site.names.index
    return run.visits, run.answers, lambda source, target: run.site.has_link(page(source), page(target))


def surfed(sessions: int, planted: bool, seed: int) -> Trial:
    backs: tuple[Back, ...] = ("cached", "again", "as-link")
    surfer = Surfer(Surfing(sessions=sessions, back=backs[seed % 3], planted=planted, seed=seed))
    page = surfer.names.index
    return surfer.visits(), surfer.answers, lambda source, target: page(target) in surfer.links[page(source)]


def _trials(site: Shape | None, sessions: int, planted: bool, seeds: range) -> Iterator[tuple[str, Trial]]:
    for seed in seeds:
        visits, *known = simulated(site, sessions, planted, seed) if site else surfed(sessions, planted, seed)
        yield "referrers", (visits, *known)  # type: ignore[misc]
        yield "no referrers", (without_referrers(visits), *known)  # type: ignore[misc]


def planted_faults(sessions: int, seeds: range) -> None:
    print(f"Planted faults within twice their number in their kind; {sessions:,} sessions, {len(seeds)} seeds")
    for site in (*SHAPES, None):
        hits, totals = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for log, (visits, answers, _) in _trials(site, sessions, True, seeds):
            for kind, count in found(advise(visits).items, answers).items():
                hits[log, kind] += count
                totals[log, kind] += len(answers[kind])
        for log in ("referrers", "no referrers"):
            counts = (f"{kind} {hits[own, kind]}/{total}" for (own, kind), total in totals.items() if own == log)
            print(f"  {site or 'surfer':7}{log:13}", ", ".join(counts), flush=True)


def nothing_planted(sessions: int, seeds: range) -> None:
    print("Items with nothing planted, over all seeds")
    for site in (*SHAPES, None):
        kinds = {"referrers": Counter[str](), "no referrers": Counter[str]()}
        for log, (visits, _, has_link) in _trials(site, sessions, False, seeds):
            for item in advise(visits).items:
                useless = item.kind == "add_link" and has_link(item.source, item.target)
                kinds[log]["add_link where a link exists" if useless else item.kind] += 1
        for log, counts in kinds.items():
            print(f"  {site or 'surfer':7}{log:13}", dict(sorted(counts.items())), flush=True)


def removed_links(path: Path, links: int) -> None:
    visits = _ingested(path)
    structure = Structure.of(trace(visits))
    name = structure.journeys.names
    seen = zip(structure.sources, structure.targets, structure.clicks, strict=True)
    clicks = Counter({(name[source], name[target]): int(count) for source, target, count in seen})
    chosen = [link for link, count in clicks.most_common() if count >= WELL_USED and link[1] != "/"][:links]
    print(f"{path.name}: of links with {WELL_USED} clicks or more, how many are in the top {TOP} once removed")
    for rerouted in (False, True):
        tally = Counter[str]()
        for link in chosen:
            if (between := _other_way(clicks, link) if rerouted else []) is not None:
                changed = _without_link(visits, link, between, structure.journeys.has_referrers)
                tally.update({"links": 1} | {way: int(link in top[:TOP]) for way, top in _rankings(changed).items()})
        print(f"  those who clicked it {'go round' if rerouted else 'stop there'}: {dict(tally)}", flush=True)


def _ingested(path: Path) -> Visits:
    with scratch() as folder:
        weblogmine("ingest", "site", path)
        return Visits(pl.read_parquet(list(folder.rglob("segments/*.parquet"))).sort("start", "visitor"))


def _other_way(clicks: Counter[Link], link: Link) -> list[str] | None:
    """The pages between, on the shortest other route that people took; the busier on a tie."""
    graph = nx.DiGraph()
    graph.add_nodes_from(link)
    graph.add_weighted_edges_from((*other, 1 + 1 / count) for other, count in clicks.items() if other != link)
    return nx.shortest_path(graph, *link, weight="weight")[1:-1] if nx.has_path(graph, *link) else None


def _without_link(visits: Visits, link: Link, between: list[str], has_referrers: bool) -> Visits:
    """Each click on the link goes by way of `between` or, if that is empty, ends its session."""
    keys = (
        stable_hashes(pl.Series([link[0], *between])).to_list() if has_referrers else [NO_REFERRER] * (len(between) + 1)
    )
    rows = visits.frame.to_dicts()
    for row in (row for row in rows if link[1] in row["pages"]):
        steps: list[tuple[str, int, int]] = []
        for page, offset, referrer in zip(row["pages"], row["offsets"], row["referrers"], strict=True):
            from_source = referrer == keys[0] if has_referrers else bool(steps) and steps[-1][0] == link[0]
            if page != link[1] or not from_source:
                steps.append((page, offset, referrer))
            elif between:
                steps += [(stop, offset, key) for stop, key in zip([*between, page], keys, strict=True)]
            else:
                break
        for place, column in enumerate(("pages", "offsets", "referrers")):
            row[column] = [step[place] for step in steps]
    return Visits(pl.DataFrame([row for row in rows if row["pages"]], schema=SESSION_SCHEMA))


def _rankings(visits: Visits) -> dict[str, list[Link]]:
    """The baselines rank the pairs with no click seen that enough sessions connect by a detour."""
    findings = advise(visits)
    assert findings.structure
    journeys = findings.structure.journeys
    ways = LongWays(journeys)
    sources, targets, counts = ways.sources, ways.targets, ways.counts
    usable = (counts >= MIN_SESSIONS) & (findings.structure.clicks_between(sources, targets) == 0)
    scores = {"lift": counts / journeys.page_sessions[sources] / journeys.page_sessions[targets], "popularity": counts}
    rankings = {"advice": [(item.source, item.target) for item in findings.items]}
    for way, score in scores.items():
        best = [pair for pair in np.argsort(-score, kind="stable") if usable[pair]][:TOP]
        rankings[way] = [(journeys.names[sources[pair]], journeys.names[targets[pair]]) for pair in best]
    return rankings


def cost() -> None:
    for sessions, pages in product((30_000, 120_000), (5_000, 100_000)):
        visits = simulate("shop", pages=pages, sessions=sessions, plan=Plan(), habits=Habits(goes_on=0.2)).visits
        start = time.process_time()
        advise(visits)
        print(f"{sessions:,} sessions, {pages:,} pages: {time.process_time() - start:.2f} s of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path, help="real logs to remove links from, instead of simulating")
    parser.add_argument("--sessions", type=int, default=20_000)
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--links", type=int, default=50)
    parser.add_argument("--cost", action="store_true", help="time advice instead")
    options = parser.parse_args()
    for path in options.logs:
        removed_links(path, options.links)
    if options.cost:
        cost()
    elif not options.logs:
        seeds = range(options.first_seed, options.first_seed + options.seeds)
        planted_faults(options.sessions, seeds)
        nothing_planted(options.sessions, seeds)


if __name__ == "__main__":
    main()
