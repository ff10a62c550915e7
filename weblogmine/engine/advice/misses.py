"""Links that lead to an error or a redirect: what the two kinds of advice on them share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from weblogmine.engine.advice.arrays import Ints, pair_keys
from weblogmine.engine.advice.item import How, Sample
from weblogmine.engine.advice.journeys import SAMPLES, Journeys

NOT_FOUND = (404, 410)
PERMANENT_REDIRECTS = (301, 308)
REDIRECTS = (*PERMANENT_REDIRECTS, 302, 307)

_MIN_VISITORS = 2
_MAX_LINKS = 60
# With more linking pages than this, the link is in a template, and one item covers them all.
SITE_WIDE = 4
# A link counts as mended once this many clicks on it were due and none came.
_CLICKS_DUE = 8
_LATEST = 2**31 - 1


@dataclass(frozen=True)
class MissedLink:
    sources: list[int]  # the busiest first
    address: str
    clicks: pl.DataFrame  # rows of `link_misses`

    @property
    def sessions(self) -> int:
        return self.clicks.height

    @property
    def via(self) -> str | None:
        """The address in the link itself, if that is another one which redirects here."""
        earlier = self.clicks["via"].drop_nulls()
        return earlier.mode().sort()[0] if 2 * len(earlier) > self.sessions else None


def link_misses(journeys: Journeys, statuses: tuple[int, ...]) -> pl.DataFrame:
    """One row for each session, address and linking page (`source`, negative if none), in time order.

    `next` is the page viewed next, or -1, and `wait` the seconds until then. `via` is an address that had just
    redirected the visitor to this one.
    """
    visits = journeys.visits
    misses = visits.misses.with_columns(via=_redirected_from()).filter(pl.col("status").is_in(statuses))
    sessions, times = misses["session"].to_numpy(), misses["time"].to_numpy()
    step_keys = pair_keys(visits.sessions, np.clip(visits.times - visits.starts[visits.sessions], 0, _LATEST))
    # A page viewed in the same second is where a redirect led, but where a broken link stood.
    side = "right" if statuses[0] >= 400 else "left"
    after = np.searchsorted(step_keys, pair_keys(sessions, np.clip(times - visits.starts[sessions], 0, _LATEST)), side)  # type: ignore[call-overload]
    source = (
        misses["referrer"].to_numpy() if _misses_have_referrers(journeys) else _page_at(journeys, after - 1, sessions)
    )
    after += (_page_at(journeys, after, sessions) == source) & (source >= 0)
    return misses.with_columns(
        source=source,
        visitor=visits.frame["visitor"].gather(sessions),
        next=_page_at(journeys, after, sessions),
        wait=visits.times[np.minimum(after, len(visits.times) - 1)] - times,
    ).unique(["session", "page", "source"], keep="first", maintain_order=True)


def missed_links(journeys: Journeys, misses: pl.DataFrame) -> Iterator[MissedLink]:
    """The most clicked first, leaving out what seems to be mended already."""
    misses = misses.with_columns(total=pl.len().over("page")).filter(pl.col("source") >= 0)
    if not _misses_have_referrers(journeys):
        # The page before may be chance, so it must be the one before most requests for the address.
        misses = misses.filter(pl.len().over("page", "source") >= (pl.col("total") / 3).clip(3))
    misses = misses.filter(pl.col("visitor").n_unique().over("page", "source") >= _MIN_VISITORS)
    misses = misses.with_columns(link=pl.when(pl.col("source").n_unique().over("page") <= SITE_WIDE).then("source"))
    busiest = misses.group_by("page", "link").len().sort("len", "page", "link", descending=[True, False, False])
    for address, source, _ in busiest.head(_MAX_LINKS).iter_rows():
        clicks = misses.filter((pl.col("page") == address) & pl.col("link").eq_missing(source))
        sources = clicks["source"].value_counts().sort("count", "source", descending=[True, False])["source"].to_list()
        link = MissedLink(sources, address, clicks.unique("session", keep="first", maintain_order=True))
        if not _seems_mended(journeys, link):
            yield link


def miss_samples(journeys: Journeys, link: MissedLink, how: How) -> list[Sample]:
    samples = []
    for click in link.clicks.tail(SAMPLES).reverse().iter_rows(named=True):
        sample = Sample(click["time"], [(journeys.names[click["source"]], "start"), (link.address, how)])
        if click["next"] >= 0:
            sample.stops.append((journeys.names[click["next"]], "click"))
        samples.append(sample)
    return samples


def link_facts(journeys: Journeys, link: MissedLink) -> dict[str, object]:
    return {
        "status": link.clicks["status"][-1],
        "other_sources": [journeys.names[source] for source in link.sources[1:21]],
        "source_count": len(link.sources),
        "source_sessions": int(journeys.page_sessions[link.sources[0]]),
    }


def _redirected_from() -> pl.Expr:
    """A browser keeps the referrer as it follows a redirect."""
    same_click = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in ("session", "referrer"))
    at_once = pl.col("status").shift().is_in(REDIRECTS) & (pl.col("time").diff() <= 1)
    return pl.when(same_click & at_once & (pl.col("page") != pl.col("page").shift())).then(pl.col("page").shift())


def _misses_have_referrers(journeys: Journeys) -> bool:
    return journeys.has_referrers or bool((journeys.visits.misses["referrer"] >= 0).any())


def _page_at(journeys: Journeys, steps: Ints, sessions: Ints) -> Ints:
    visits = journeys.visits
    inside = (steps >= visits.bounds[sessions]) & (steps < visits.bounds[sessions + 1])
    return np.where(inside, visits.pages[np.clip(steps, 0, len(visits.pages) - 1)], -1)


def _seems_mended(journeys: Journeys, link: MissedLink) -> bool:
    views = np.concatenate([journeys.times[journeys.first_steps_on(source)] for source in link.sources[:20]])
    times = link.clicks["time"].to_numpy()
    during = np.count_nonzero((views >= times.min()) & (views <= times.max()))
    # Clicks come in bursts, so a day's silence says little.
    since = np.count_nonzero(views > times.max() + 86400)
    return bool(since * (len(times) - 1) / max(int(during), len(times)) >= _CLICKS_DUE)
