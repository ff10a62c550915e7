from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.upkeep.health import checks


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """With `?web`, only what this process needs in order to serve pages decides the status."""
    results = checks()
    healthy = results["database"] if "web" in request.GET else all(results.values())
    return JsonResponse(results, status=200 if healthy else 503)
