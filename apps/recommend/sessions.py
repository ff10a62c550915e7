"""The sessions that recommenders learn from."""

from datetime import timedelta

from django.db.models import Max

from apps.logs.segments import read_sessions
from apps.sites.models import Site
from weblogmine.engine.sessions.visits import Visits


def latest_digests(site: Site, sessions: int) -> list[str]:
    """The last segments of the site's mining window: just enough of them to hold so many sessions."""
    segments = site.segments.filter(session_count__gt=0)
    if site.window_days and (last_day := segments.aggregate(day=Max("day"))["day"]):
        segments = segments.filter(day__gt=last_day - timedelta(site.window_days))
    digests: list[str] = []
    for digest, count in segments.reverse().values_list("digest", "session_count"):
        if sessions <= 0:
            break
        digests.append(digest)
        sessions -= count
    return digests[::-1]


def latest_visits(site: Site, digests: list[str], sessions: int) -> Visits:
    return Visits(read_sessions(site, digests, ("start", "visitor", "pages", "offsets")).tail(sessions))
