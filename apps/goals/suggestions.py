"""Pages to offer to someone who is choosing a goal."""

from collections.abc import Collection

from apps.dashboard.results import results_of
from apps.sites.models import Site

MAX_LISTED = 1000
MAX_LIKELY = 4

# Where a visit ends well, then where it nearly does.
_ENDINGS = "thanks|thank[-_]?you|success|confirmation|confirmed|order[-_]?(received|complete)|danke|merci|gracias"
_STEPS = "checkout|sign[-_]?up|register|subscribe|donate|book|apply|download|contact([-_]?us)?"


def goal_suggestions(site: Site, taken: Collection[str]) -> dict[str, list[str]]:
    run = site.runs.current()
    if run is None or not run.session_count:
        return {"pages": [], "likely": []}
    pages = results_of(run).pages.sort("sessions", "page", descending=[True, False])["page"]
    pages = pages.filter(~pages.is_in(list(taken)))
    likely = [
        page
        for words in (_ENDINGS, _STEPS)
        for page in pages.filter(pages.str.contains(rf"(?i)/({words})(\.\w+|/\*)?$")).head(MAX_LIKELY)
    ]
    return {"pages": pages.head(MAX_LISTED).to_list(), "likely": likely[:MAX_LIKELY]}
