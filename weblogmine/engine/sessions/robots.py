"""Telling people from robots by what they do. The unit is a spell: one visitor's views up to a long pause."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.names import WELL_KNOWN_SOURCES, front_page_key
from weblogmine.engine.logs.reasons import PAGE_VIEWS, Reason
from weblogmine.engine.logs.schema import VERDICT_REASONS, Verdict
from weblogmine.engine.sessions.outdated import is_outdated
from weblogmine.engine.sessions.schema import NO_REFERRER
from weblogmine.engine.sessions.settings import MARGIN_SECONDS, MEMORY_SECONDS, NEARBY_SECONDS, SessionSettings
from weblogmine.engine.sessions.timeline import count_between

FATE = pl.Enum([PAGE_VIEWS, *map(str, Reason)])

# (views, seconds) that nobody reaches by opening tabs or leafing through a gallery.
ANYONE_TOO_FAST = (60, 60)
# The same for a client that loaded no asset, and for one that followed no link either.
UNPROVEN_TOO_FAST = (40, 60)
BARE_TOO_FAST = (15, 15)
MAX_VIEWS = 1000
# So many views without one asset are too many for a cache to explain.
MAX_VIEWS_FROM_CACHE = 50
MAX_VIEWS_FROM_CACHE_WITHOUT_REFERRERS = 10
# Scripts that make up referrers do not stop to read.
READING_SECONDS = 10
MAX_VIEWS_REVALIDATED = 20
MAX_ARRIVALS = 5
MIN_PROBES = 3
MIN_NOT_FOUND = 10

# Assets are timed to the minute, and a slow page loads them late.
_ASSET_SLACK = 120


@dataclass(frozen=True)
class Evidence:
    """Sorted moments of what visitors asked for besides pages."""

    assets: NDArray[np.int64]
    robots_txt: NDArray[np.int64]
    probes: NDArray[np.int64]
    not_found: NDArray[np.int64]


def judge(views: pl.DataFrame, evidence: Evidence, settings: SessionSettings) -> pl.Series:
    """The FATE of each spell. `views` are in order, with their `spell`, and `nonstop` and `further_range` marks."""
    verdict, count = pl.col("verdict"), pl.col("views")
    loaded, browser = pl.col("loaded"), pl.col("browser")
    unproven = ~loaded & ~pl.col("clicked")
    aimless = ~browser & pl.col("referrer_logged") & (pl.col("inner_referrers") == 0)
    rules = [
        *((verdict == known, reason) for known, reason in VERDICT_REASONS.items()),
        (verdict == Verdict.PERSON, PAGE_VIEWS),
        (pl.col("nonstop"), Reason.ROBOT_NONSTOP),
        (pl.col("robots_txt_first") | (pl.col("robots_txt") & ~loaded), Reason.ROBOT_ROBOTS_TXT),
        (pl.col("probes") >= pl.when(unproven).then(1).otherwise(MIN_PROBES), Reason.ROBOT_PROBING),
        (~loaded & (pl.col("not_found") >= pl.max_horizontal(MIN_NOT_FOUND, 2 * count)), Reason.ROBOT_PROBING),
        (pl.col("anyone_too_fast") | (count > MAX_VIEWS), Reason.ROBOT_RATE),
        (~browser & pl.col("unproven_too_fast"), Reason.ROBOT_RATE),
        (~browser & ~pl.col("clicked") & pl.col("referrer_logged") & pl.col("bare_too_fast"), Reason.ROBOT_RATE),
        ((verdict == Verdict.ODD_AGENT) & unproven & settings.agents_logged, Reason.ROBOT_NO_BROWSER),
        (~browser & _needs_assets() & settings.assets_logged, Reason.ROBOT_NO_ASSETS),
        (pl.col("spam"), Reason.ROBOT_SPAM),
        (aimless & (count > MAX_VIEWS_FROM_CACHE), Reason.ROBOT_NO_ASSETS),
    ]
    fate = pl.coalesce(*(pl.when(test).then(pl.lit(str(fate), FATE)) for test, fate in rules), pl.lit(PAGE_VIEWS, FATE))
    return _facts(views, evidence, settings.spam_sources).select(fate=fate).to_series()


def _needs_assets() -> pl.Expr:
    """Whether a spell without assets is unlike a returning visitor's, who has them cached."""
    count, arrivals = pl.col("views"), pl.col("arrivals")
    # Scripts send one outside referrer with every request; people go back to a search and choose again.
    searching = (arrivals <= MAX_ARRIVALS) & (pl.col("searches") == arrivals)
    linked = pl.col("clicked") | (pl.col("referred") & ((arrivals <= 1) | searching))
    linked &= ~pl.col("forged") & ~pl.col("outdated")
    revalidated = pl.col("revalidated") & (count <= MAX_VIEWS_REVALIDATED)
    credible = (linked | revalidated | pl.col("cookie") | pl.col("document")) & (count <= MAX_VIEWS_FROM_CACHE)
    reading = pl.col("clicked") & (pl.col("read_then_clicked") * 2 >= count) & ~pl.col("refers_to_itself")
    reading &= ~(pl.col("forged") & pl.col("outdated"))
    return (
        pl.when(pl.col("referrer_logged"))
        .then(~(credible | reading))
        .otherwise(count > MAX_VIEWS_FROM_CACHE_WITHOUT_REFERRERS)
    )


def _facts(views: pl.DataFrame, evidence: Evidence, spam_sources: tuple[str, ...]) -> pl.DataFrame:
    spells = views["spell"].to_numpy()
    starts = np.flatnonzero(np.diff(spells, prepend=-1))
    moments, counted = views["moment"].to_numpy(), ~views["further_range"].to_numpy()
    first, last = moments[starts], np.maximum.reduceat(moments, starts)

    def ever(marks: pl.Series) -> NDArray[np.bool_]:
        return np.logical_or.reduceat(marks.to_numpy(), starts)

    def total(marks: pl.Series) -> NDArray[np.int64]:
        return np.add.reduceat(marks.to_numpy() & counted, starts, dtype=np.int64)

    def near(others: NDArray[np.int64], before: int, after: int) -> NDArray[np.int64]:
        return count_between(others, first - before, last + after)

    def reaches(rate: tuple[int, int]) -> NDArray[np.bool_]:
        return np.bincount(_bursts(moments[counted], spells[counted], *rate), minlength=len(starts)) > 0

    loaded = near(evidence.assets, _ASSET_SLACK, _ASSET_SLACK) > 0
    arrivals = _arrivals(views)
    return pl.DataFrame(
        {
            "views": np.bincount(spells[counted], minlength=len(starts)),
            "verdict": np.maximum.reduceat(views["verdict"].to_numpy(), starts),
            "nonstop": ever(views["nonstop"]),
            "referrer_logged": ever(views["referrer_logged"]),
            "cookie": ever(views["device"].is_not_null()),
            "revalidated": ever(views["status"] == 304),
            "spam": ever(views["source"].is_in(spam_sources).fill_null(False)) & ~ever(~arrivals["front_page"]),
            "forged": arrivals["forged"].gather(starts),
            "outdated": is_outdated(views["agent"].gather(starts), views["time"].gather(starts)),
            "referred": arrivals["credible"].gather(starts),
            "arrivals": total(arrivals["outside"]),
            "inner_referrers": total(arrivals["inner"]),
            "read_then_clicked": total(arrivals["inner"] & arrivals["moved"] & ~arrivals["hurried"]),
            "searches": total(arrivals["searched"] & ~arrivals["front_page"] & ~arrivals["hurried"]),
            "refers_to_itself": (views["referrer"] == views["page_key"]).gather(starts),
            # A PDF has no assets, and browsers show it in ranges.
            "document": ever((views["status"] == 206) & ~arrivals["front_page"]),
            "clicked": np.bincount(_clicks(views.filter(~loaded[spells])), minlength=len(starts)) > 0,
            "loaded": loaded,
            # A spell may begin up to the margin before the day that is being cut.
            "browser": near(evidence.assets, MEMORY_SECONDS - MARGIN_SECONDS, NEARBY_SECONDS) > 0,
            "robots_txt_first": count_between(evidence.robots_txt, first - NEARBY_SECONDS, first) > 0,
            "robots_txt": near(evidence.robots_txt, NEARBY_SECONDS, NEARBY_SECONDS) > 0,
            "probes": near(evidence.probes, NEARBY_SECONDS, NEARBY_SECONDS),
            "not_found": near(evidence.not_found, NEARBY_SECONDS, NEARBY_SECONDS),
            "anyone_too_fast": reaches(ANYONE_TOO_FAST),
            "unproven_too_fast": reaches(UNPROVEN_TOO_FAST),
            "bare_too_fast": reaches(BARE_TOO_FAST),
        }
    )


def _arrivals(views: pl.DataFrame) -> pl.DataFrame:
    """Whether each view's referrer is of a kind that scripts make up, or else `credible`."""
    source, referrer, front_page = pl.col("source"), pl.col("referrer"), front_page_key()
    # Referrer spam asks for the front page in another site's name; comment spam claims to have come from it.
    searched = source.str.contains(WELL_KNOWN_SOURCES).fill_null(False)
    spam = source.is_not_null() & (pl.col("page_key") == front_page) & ~searched
    goes_on = pl.col("spell").eq_missing(pl.col("spell").shift())
    return views.select(
        outside=source.is_not_null(),
        searched=searched,
        inner=source.is_null() & (referrer != NO_REFERRER) & (referrer != pl.col("page_key")),
        front_page=pl.col("page_key") == front_page,
        moved=goes_on & (pl.col("page_key") != pl.col("page_key").shift()),
        hurried=goes_on & (pl.col("time").diff() < READING_SECONDS),
        forged=(referrer == front_page) | (referrer == pl.col("page_key")),
        credible=(referrer != NO_REFERRER) & ~spam,
    )


def _bursts(moments: NDArray[np.int64], spells: NDArray[np.int64], count: int, seconds: int) -> NDArray[np.int64]:
    """The spell of each run of `count` views within `seconds`."""
    ends, starts = slice(count - 1, None), slice(None, 1 - count)
    return spells[ends][(moments[ends] - moments[starts] <= seconds) & (spells[ends] == spells[starts])]


def _clicks(views: pl.DataFrame) -> NDArray[np.int64]:
    """The spell of each view that was referred by another page of that spell."""
    pages = views.select("spell", referrer="page_key")
    followed = views.select("spell", "referrer").filter(views["referrer"] != views["page_key"])
    return followed.join(pages, on=["spell", "referrer"], how="semi")["spell"].to_numpy()
