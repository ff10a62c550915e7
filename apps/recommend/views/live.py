"""The pages about the site's trained model."""

from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import member_view, owner_view
from apps.accounts.links import public_link
from apps.jobs.models import Job
from apps.recommend.apps import TRAINING_GROUP
from apps.recommend.forms import MAX_ADDRESS_LENGTH, MAX_PAGES_ASKED
from apps.recommend.models import LiveModel
from apps.recommend.services import request_training
from apps.recommend.views.progress import progress_of
from apps.sites.models import Site
from apps.ui.bars import Bar
from apps.ui.formats import percent
from apps.ui.links import page_url


@member_view
def playground(request: HttpRequest, site: Site) -> HttpResponse:
    from apps.recommend.playground import try_pages

    context = _state(site)
    if context["live"]:
        asked = [page.strip()[:MAX_ADDRESS_LENGTH] for page in request.GET.getlist("page") if page.strip()]
        context |= try_pages(site, context["live"], asked[-MAX_PAGES_ASKED:])
    return render(request, "recommend/playground.html", context)


@member_view
def segments(request: HttpRequest, site: Site) -> HttpResponse:
    context = _state(site)
    found = context["live"].segments if context["live"] else []
    context["segments"] = [each | {"bars": [_bar(site, **page) for page in each["pages"]]} for each in found]
    context["covered"] = sum(each["share"] for each in found)
    return render(request, "recommend/segments.html", context)


@member_view
def publish(request: HttpRequest, site: Site) -> HttpResponse:
    return render(request, "recommend/publish.html", _state(site) | {"api_address": public_link("api:suggestions")})


@member_view
def related(request: HttpRequest, site: Site) -> FileResponse:
    path = get_object_or_404(LiveModel, site=site).related_path
    return FileResponse(default_storage.open(path), as_attachment=True, filename="related-pages.json")


@owner_view
@require_POST
def train(request: HttpRequest, site: Site) -> HttpResponse:
    request_training(site)
    page = request.POST.get("from")
    return redirect(f"recommend:{page if page in ('segments', 'publish') else 'playground'}", site=site.slug)


@member_view
def progress(request: HttpRequest, site: Site) -> HttpResponse:
    return progress_of(request, site, TRAINING_GROUP)


def _state(site: Site) -> dict[str, Any]:
    job = site.jobs.filter(group=TRAINING_GROUP).order_by("id").last()
    return {
        "site": site,
        "live": LiveModel.objects.of(site).first(),
        "job": job,
        "training": job is not None and job.finished is None,
        "failed": job is not None and job.state == Job.State.FAILED,
        "has_sessions": site.segments.filter(session_count__gt=0).exists(),
    }


def _bar(site: Site, page: str, share: float, site_share: float) -> Bar:
    return Bar(page, share, page_url(site.slug, page), note=percent(site_share), text=percent(share))
