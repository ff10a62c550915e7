"""The work under way on a site, as pages show it."""

from typing import Any

from apps.jobs.progress import stage_progress
from apps.jobs.sweeper import workers_alive
from apps.sites.models import Site
from apps.ui.links import site_url


def activity(site: Site) -> dict[str, Any]:
    """The context of dashboard/activity.html. Its poll reloads the page when work ends or a run is published."""
    stages = stage_progress(site)
    if not stages:
        return {"stages": []}
    poll_url = site_url("dashboard:progress", site.slug, published=newest_published(site))
    return {"stages": stages, "poll_url": poll_url, "workers_alive": workers_alive()}


def newest_published(site: Site) -> int:
    return site.runs.published().order_by("-finished").values_list("id", flat=True).first() or 0
