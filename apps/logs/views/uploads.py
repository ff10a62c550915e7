"""The ways in which a browser gives a site its files."""

from typing import IO, Any, cast

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import member_view, owner_view
from apps.logs.hosts import other_hosts, split_off
from apps.logs.models import LogFile
from apps.logs.sample import add_sample
from apps.logs.services import SAMPLE_NAME, add_file, refresh_site
from apps.sites.models import Site
from weblogmine.engine.errors import InputError


@member_view
def upload(request: HttpRequest, site: Site) -> HttpResponse:
    """The page's script sends each file by itself, with `more`, and then the empty form, which starts the mining."""
    if request.method != "POST":
        return render(request, "logs/upload.html", {"site": site})
    outcomes = [_receive(request, site, part) for part in request.FILES.getlist("files")]
    if "more" in request.POST:
        return JsonResponse({"files": outcomes})
    for outcome in outcomes:
        if outcome["error"]:
            messages.error(request, f"{outcome['name']}: {outcome['error']}")
    if request.POST.get("repeats", "0") != "0" or any(outcome["repeat"] for outcome in outcomes):
        messages.info(request, "Files that this site already had were not added again.")
    if site.files.exists():
        refresh_site(site)
    return redirect("dashboard:overview", site.slug)


def _receive(request: HttpRequest, site: Site, part: UploadedFile) -> dict[str, Any]:
    name = part.name or "log"
    baskets = site.holds_baskets if _has_files(site) else "baskets" in request.POST
    try:
        _, new = add_file(site, name=name, stream=cast(IO[bytes], part), baskets=baskets, mine=False)
    except InputError as error:
        return {"name": name, "error": str(error), "repeat": False}
    return {"name": name, "error": "", "repeat": not new}


def _has_files(site: Site) -> bool:
    return site.files.exclude(state=LogFile.State.REFUSED).exclude(name=SAMPLE_NAME).exists()


@require_POST
@owner_view
def sample(request: HttpRequest, site: Site) -> HttpResponse:
    try:
        add_sample(site)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("dashboard:overview", site.slug)


@require_POST
@owner_view
def split(request: HttpRequest, site: Site) -> HttpResponse:
    host = request.POST.get("entry", "")
    if host not in dict(other_hosts(site)):
        raise Http404
    new = split_off(site, host, request.user)
    messages.success(request, f"Made this site from the files of {site.name}. From now on, upload new logs to both.")
    return redirect("dashboard:overview", new.slug)
