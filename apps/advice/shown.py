"""Which run's advice a page shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from apps.accounts.access import View, member_view
from apps.advice.models import Review
from apps.dashboard.shown import find_run
from apps.mining.models import Run
from apps.sites.models import Site


@dataclass(frozen=True)
class Reviewed:
    site: Site
    review: Review
    # Kept in every link when the address names the run.
    link_query: dict[str, int]

    @property
    def run(self) -> Run:
        return self.review.run

    @property
    def slug(self) -> str:
        return self.site.slug

    @property
    def query(self) -> str:
        return f"?run={self.run.id}" if self.link_query else ""

    def context(self, **more: Any) -> dict[str, Any]:
        return {"site": self.site, "review": self.review, "shown": self, **more}

    def render(self, request: HttpRequest, template: str, **more: Any) -> HttpResponse:
        return render(request, f"advice/{template}.html", self.context(**more))


def review_view(view: Callable[..., HttpResponseBase]) -> View:
    """Passes the review of the run named by `?run=`, or else of the current one. Without one, says why."""

    @member_view
    @wraps(view)
    def with_review(request: HttpRequest, site: Site, **arguments: Any) -> HttpResponseBase:
        chosen = request.GET.get("run", "")
        run = find_run(site.runs.published(), chosen) if chosen else site.runs.current()
        review = run and Review.objects.filter(run=run).first()
        if not run or not review:
            return render(request, "advice/none.html", {"site": site, "run": run})
        review.run = run
        return view(request, Reviewed(site, review, {"run": run.id} if chosen else {}), **arguments)

    return with_review
