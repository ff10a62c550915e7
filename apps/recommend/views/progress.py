from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.sites.models import Site


def progress_of(request: HttpRequest, site: Site, group: str) -> HttpResponse:
    """What `data-poll` asks for: a bar while the group has work left, then 204."""
    job = site.jobs.unfinished().filter(group=group).order_by("id").first()
    return render(request, "recommend/progress.html", {"job": job}) if job else HttpResponse(status=204)
