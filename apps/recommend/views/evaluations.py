"""The page that compares recommenders."""

from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import member_view, owner_view
from apps.recommend.charts import curve_charts
from apps.recommend.forms import EvaluationForm
from apps.recommend.models import Evaluation
from apps.recommend.services import delete_evaluation, start_evaluation
from apps.recommend.views.progress import progress_of
from apps.sites.models import Site
from apps.ui.downloads import download
from weblogmine.engine.recommend.catalogue import MODELS


@member_view
def page(request: HttpRequest, site: Site, id: int | None = None) -> HttpResponse:
    shown = site.evaluations.first() if id is None else _find(site, id)
    initial = {name: getattr(shown, name) for name in EvaluationForm.Meta.fields} if shown else {}
    form = EvaluationForm(request.POST or None, request.FILES or None, instance=Evaluation(site=site), initial=initial)
    if form.is_valid():
        start_evaluation(form.instance, form.cleaned_data["file"])
        return redirect("recommend:evaluation", site=site.slug, id=form.instance.id)
    context: dict[str, Any] = {"site": site, "form": form, "shown": shown, "history": site.evaluations.defer("results")}
    if shown and shown.results:
        context["rows"] = [result | {"info": MODELS[result["model"]]} for result in shown.results]
        context |= curve_charts(shown.results)
    return render(request, "recommend/evaluation.html", context)


@member_view
def progress(request: HttpRequest, site: Site, id: int) -> HttpResponse:
    return progress_of(request, site, Evaluation(id=id).group)


@member_view
def results(request: HttpRequest, site: Site, id: int) -> StreamingHttpResponse:
    return download(_find(site, id).rows(), name=f"{site.slug}-evaluation")


@member_view
def curves(request: HttpRequest, site: Site, id: int) -> StreamingHttpResponse:
    return download(_find(site, id).curve_rows(), name=f"{site.slug}-curves")


@owner_view
@require_POST
def delete(request: HttpRequest, site: Site, id: int) -> HttpResponse:
    delete_evaluation(_find(site, id))
    return redirect("recommend:evaluations", site=site.slug)


def _find(site: Site, id: int) -> Evaluation:
    return get_object_or_404(site.evaluations.all(), id=id)
