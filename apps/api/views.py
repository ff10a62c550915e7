from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from apps.api.errors import problem
from apps.api.routes import api


def by_token(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Lets a call through to its own token check. No cookie opens one, so any origin may read the answer."""

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def call(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code == 405:
            allowed = response["Allow"]
            response = problem(405, f"This address takes {allowed}, not {request.method}.")
            response["Allow"] = allowed
        response["Access-Control-Allow-Origin"] = "*"
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return call


def unknown(request: HttpRequest, rest: str = "") -> HttpResponse:
    return problem(404, f"There is no such call. Sign in and open {reverse('api:docs')} for the list.")


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(api.get_openapi_schema(path_prefix=reverse("api:api-root")))
