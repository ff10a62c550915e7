import sys

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.jobs.runner import DISK_FULL, is_disk_full
from apps.upkeep.health import checks


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """With `?web`, only what this process needs in order to serve pages decides the status."""
    results = checks()
    healthy = results["database"] if "web" in request.GET else all(results.values())
    return JsonResponse(results, status=200 if healthy else 503)


def server_error(request: HttpRequest) -> HttpResponse:
    """Here rather than in each view, since a form's files are written while the middleware reads it."""
    if (error := sys.exception()) and is_disk_full(error):
        return HttpResponse(render_to_string("upkeep/disk_full.html", {"message": DISK_FULL}), status=507)
    return defaults.server_error(request)
