"""Browsing the sessions that were left out, without scanning them all."""

from collections import Counter
from datetime import date
from typing import Any

from django.db.models import Count, QuerySet, Sum

from apps.logs.models import Session
from apps.sites.models import Site
from weblogmine.engine.logs.reasons import Reason

TOP_AGENTS = 8
# The busiest agents are counted among about this many of the latest sessions.
AGENT_SESSIONS = 10_000


class Excluded:
    """The excluded sessions of some days, newest first, as a sequence that a Paginator can slice."""

    def __init__(self, site: Site, *, reason: str = "", first: date | None = None, last: date | None = None) -> None:
        segments = site.segments.filter(day__range=(first or date.min, last or date.max)).order_by("-day")
        self.by_reason: Counter[str] = Counter()
        self._reason = reason
        self._sizes: list[tuple[int, int]] = []
        for segment, counts in segments.values_list("id", "excluded"):
            self.by_reason.update(counts)
            if size := counts.get(reason, 0) if reason else sum(counts.values()):
                self._sizes.append((segment, size))

    def __len__(self) -> int:
        return sum(size for _, size in self._sizes)

    def __getitem__(self, rows: slice) -> list[Session]:
        sessions, passed = self._holding(rows.start, rows.stop)
        ids = sessions.order_by("-start", "-id").values("id")[rows.start - passed : rows.stop - passed]
        return list(Session.objects.filter(id__in=ids).order_by("-start", "-id"))

    def top_agents(self) -> list[Any]:
        sessions, _ = self._holding(0, AGENT_SESSIONS)
        robots = sessions.exclude(reason=Reason.STAFF)
        agents = robots.values("agent").annotate(sessions=Count("id"), total=Sum("views"))
        return list(agents.order_by("-sessions", "agent")[:TOP_AGENTS])

    def _holding(self, start: int, stop: int) -> tuple[QuerySet[Session], int]:
        """The sessions of the days on which these rows fall, and how many rows come before those days."""
        segments, passed, seen = [], 0, 0
        for segment, size in self._sizes:
            if seen + size <= start:
                passed += size
            elif seen < stop:
                segments.append(segment)
            seen += size
        sessions = Session.objects.filter(segment__in=segments)
        return sessions.filter(reason=self._reason) if self._reason else sessions.filter(reason__gt=""), passed
