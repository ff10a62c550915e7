"""A link on the site leads to "not found"."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np
import polars as pl

from weblogmine.engine.advice.item import Item, Stop
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.misses import NOT_FOUND, MissedLink, link_facts, link_misses, miss_samples, missed_links

# A dead end costs more than the click: many give up.
_WEIGHT = 4
_SHORTLIST = 6
_ALIKE = 0.8
_TELLING_LENGTH = 6
_COMPARED_CHARACTERS = 120


def broken_links(journeys: Journeys) -> Iterator[Item]:
    for link in missed_links(journeys, link_misses(journeys, NOT_FOUND)):
        if _works_now(journeys, link):
            continue
        source, intended = journeys.names[link.sources[0]], _intended_page(journeys, link)
        redirect: list[Stop] = [(via, "redirect")] if (via := link.via) else []
        left = int((link.clicks["next"] < 0).sum())
        yield Item(
            "broken_link",
            source,
            link.address,
            link.sessions,
            clicks_saved=link.sessions,
            score=_WEIGHT * link.sessions,
            today=[(source, "start"), *redirect, (link.address, "broken")],
            after=[(source, "start"), (intended, "new")] if intended else [(source, "start")],
            samples=miss_samples(journeys, link, "broken"),
            facts=link_facts(journeys, link) | {"intended": intended, "left": left, "via": via},
        )


def _works_now(journeys: Journeys, link: MissedLink) -> bool:
    page = journeys.visits.page_id(link.address)
    return page is not None and bool(
        journeys.times[journeys.steps_on(page)].max() > link.clicks["time"].to_numpy().max()
    )


def _intended_page(journeys: Journeys, link: MissedLink) -> str | None:
    """The page with most nearly that address, helped by where people went next."""
    nexts = link.clicks["next"].to_numpy()
    went_next = np.bincount(nexts[nexts >= 0], minlength=len(journeys.names)) / link.sessions
    pages = {*_similar_pages(journeys, link.address), int(went_next.argmax())} - {link.sources[0]}
    names = {journeys.names[page]: went_next[page] for page in sorted(pages) if journeys.names[page] != link.address}
    scores = {name: _likeness(link.address, name) + 0.5 * share for name, share in names.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] >= _ALIKE else None


def _last_part(address: str) -> str:
    part = address.rstrip("/").rpartition("/")[2].lower()
    return re.sub(r"\.(s?html?|php|aspx?)$", "", part)[:_COMPARED_CHARACTERS]


def _similar_pages(journeys: Journeys, address: str) -> list[int]:
    """Those that hold most of the address's four-letter pieces, for their length."""
    tail = address[-_COMPARED_CHARACTERS:].lower()
    pieces = sorted({tail[start : start + 4] for start in range(max(1, len(tail) - 3))})
    name = pl.col("name")
    shared = name.str.extract_many(pieces, ascii_case_insensitive=True, overlapping=True).list.len()
    slug = _last_part(address)
    ends = sorted({slug[:3], slug[-3:]})
    names = pl.DataFrame({"name": journeys.visits.names}).with_row_index("page")
    names = names.filter(name.str.contains_any(ends, ascii_case_insensitive=True))
    fit = shared / (name.str.len_chars() + len(tail)) + name.str.to_lowercase().str.contains(slug, literal=True) / 4
    return names.top_k(_SHORTLIST, by=[fit, "page"])["page"].to_list()


def _likeness(address: str, name: str) -> float:
    """Mostly by the last part, which survives a move; a folder in common says little."""
    whole = SequenceMatcher(
        None, address[-_COMPARED_CHARACTERS:].lower(), name[-_COMPARED_CHARACTERS:].lower()
    ).quick_ratio()
    ours, theirs = _last_part(address), _last_part(name)
    last = SequenceMatcher(None, ours, theirs).ratio()
    # Short words resemble each other by chance, so in another folder they must be the same.
    if ours != theirs and min(len(ours), len(theirs)) < _TELLING_LENGTH and _folder(address) != _folder(name):
        last /= 2
    return 0.75 * last + 0.25 * whole


def _folder(address: str) -> str:
    return address.rstrip("/").rpartition("/")[0].lower()
