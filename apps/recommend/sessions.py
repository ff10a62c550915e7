"""The sessions that recommenders learn from."""

from datetime import timedelta

from apps.logs.segments import read_sessions
from apps.sites.models import Site
from weblogmine.engine.sessions.visits import Visits


def latest_digests(site: Site, sessions: int) -> list[str]:
    """The last segments of the site's mining window: just enough of them to hold so many sessions."""
    segments = list(site.segments.filter(session_count__gt=0).values_list("day", "digest", "session_count"))
    digests: list[str] = []
    for day, digest, count in reversed(segments):
        if sessions <= 0 or (site.window_days and day and segments[-1][0] - day >= timedelta(site.window_days)):
            break
        digests.append(digest)
        sessions -= count
    return digests[::-1]


def latest_visits(site: Site, digests: list[str], sessions: int) -> Visits:
    return Visits(read_sessions(site, digests, ("start", "visitor", "pages", "offsets")).tail(sessions))
