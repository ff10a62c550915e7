"""The sessions that recommenders learn from."""

from apps.logs.quota import within_limit
from apps.logs.segments import load_visits
from apps.mining.models import Run
from apps.mining.planning import segments_of
from apps.sites.models import Site
from weblogmine.engine.sessions.visits import Visits


def latest_digests(site: Site, sessions: int) -> list[str]:
    """The last segments of the site's mining window: just enough of them to hold so many sessions."""
    segments = segments_of(Run(site=site)).filter(session_count__gt=0)
    return within_limit(segments.reverse().values_list("digest", "session_count"), sessions)[::-1]


def latest_visits(site: Site, digests: list[str], sessions: int) -> Visits:
    return Visits(load_visits(site, digests, ("start", "visitor", "pages", "offsets")).frame.tail(sessions))
