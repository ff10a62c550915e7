"""A link on the site uses an old address, so everyone who clicks it waits for a redirect."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from weblogmine.engine.advice.arrays import commonest
from weblogmine.engine.advice.item import Item
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.misses import (
    PERMANENT_REDIRECTS,
    REDIRECTS,
    MissedLink,
    link_facts,
    link_misses,
    miss_samples,
    missed_links,
)
from weblogmine.engine.advice.public import is_private

# A redirect costs a wait, which is far less than a click.
_WEIGHT = 0.1
_MAX_WAIT_SECONDS = 10
_MIN_TEMPORARY = 3


def redirected_links(journeys: Journeys) -> Iterator[Item]:
    for link in missed_links(journeys, link_misses(journeys, REDIRECTS)):
        destination = _destination(journeys, link)
        if destination is None or link.via:
            continue
        source = journeys.names[link.sources[0]]
        yield Item(
            "redirected_link",
            source,
            link.address,
            link.sessions,
            clicks_saved=0,
            score=_WEIGHT * link.sessions,
            today=[(source, "start"), (link.address, "redirect"), (destination, "click")],
            after=[(source, "start"), (destination, "new")],
            samples=miss_samples(journeys, link, "redirect"),
            facts=link_facts(journeys, link) | {"intended": destination},
        )


def _destination(journeys: Journeys, link: MissedLink) -> str | None:
    """None for a redirect that does a job: one that leaves the site, varies, or guards a page."""
    permanent = link.clicks["status"][-1] in PERMANENT_REDIRECTS
    if permanent and _views_same_page(journeys, link):
        return link.address
    arrivals = link.clicks.filter((pl.col("next") >= 0) & (pl.col("wait") <= _MAX_WAIT_SECONDS))["next"]
    if arrivals.is_empty():
        return None
    page, count = commonest(arrivals.to_numpy())
    destination = journeys.names[page]
    if permanent:
        return destination if count >= 0.6 * link.sessions else None
    sometimes_served = destination != link.address and journeys.visits.page_id(link.address) is not None
    does_a_job = sometimes_served or is_private(pl.Series([link.address, destination])).any()
    return destination if count >= max(_MIN_TEMPORARY, 0.9 * link.sessions) and not does_a_job else None


def _views_same_page(journeys: Journeys, link: MissedLink) -> bool:
    """The redirect only respells the address, with a slash, https or www, all of which page names leave out."""
    page = journeys.visits.page_id(link.address)
    if page is None:
        return False
    viewers = journeys.sessions[journeys.steps_on(page)]
    return bool(np.isin(link.clicks["session"].to_numpy(), viewers).mean() >= 0.6)
