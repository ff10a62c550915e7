from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import member_view, owner_view
from apps.dashboard.activity import activity
from apps.dashboard.changes import TONES, Changes
from apps.dashboard.forms import PeriodForm, recent_spans
from apps.dashboard.shown import Shown, find_run
from apps.dashboard.tables import Order, page_of, requested_download
from apps.mining.models import Run
from apps.mining.services import compare_runs, start_run
from apps.sites.models import Site
from apps.ui.links import site_url
from weblogmine.engine.errors import InputError

RUNS_PER_PAGE = 25
CHANGES_PER_PAGE = 50
RUNS_TO_CHOOSE_FROM = 200


@member_view
@require_safe
def runs(request: HttpRequest, site: Site) -> HttpResponse:
    history = site.runs.defer("segments", "part_keys")
    current = history.current()
    context = {
        "site": site,
        "page": Paginator(history, RUNS_PER_PAGE).get_page(request.GET.get("p")),
        "current": current,
        "comparable": list(history.published().filter(session_count__gt=0)[:RUNS_TO_CHOOSE_FROM]),
        "period_form": PeriodForm.for_days_of(current),
        "recent_spans": recent_spans(current),
    }
    return render(request, "dashboard/runs.html", context | activity(site))


@owner_view
@require_POST
def mine(request: HttpRequest, site: Site) -> HttpResponse:
    form = PeriodForm(request.POST)
    try:
        if not form.is_valid():
            raise InputError("Write each day as year-month-day, such as 2025-03-31.")
        run = start_run(site, trigger=Run.Trigger.BROWSER, **form.cleaned_data)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("dashboard:runs", site=site.slug)
    return redirect(site_url("dashboard:overview", site.slug, **{"run": run.id} if run.is_period else {}))


@member_view
@require_safe
def compare(request: HttpRequest, site: Site) -> HttpResponseBase:
    before, after = (find_run(site.runs.all(), request.GET.get(side, "")) for side in ("before", "after"))
    if before == after or not all(run.finished and run.session_count for run in (before, after)):
        messages.error(request, "Choose two different runs that both have results.")
        return redirect("dashboard:runs", site=site.slug)
    comparison = compare_runs(before, after)
    if "poll" in request.GET:
        return HttpResponse(status=204 if comparison.ready or comparison.error else 304)
    shown = Shown(site, after, {"run": after.id})
    if not comparison.ready:
        return shown.render(request, "compare", comparison=comparison)
    changes, kind = Changes(shown, comparison), request.GET.get("kind", "")
    found = changes.frame.filter(kind=kind) if kind in TONES else changes.frame
    order = Order("p_value", descending=False)
    if download := requested_download(request, found, order, found.columns, f"{site.slug}-changes"):
        return download
    page = page_of(request, found, order, [], CHANGES_PER_PAGE)
    rows = changes.described(list(page))
    return shown.render(request, "compare", comparison=comparison, changes=changes, kind=kind, page=page, rows=rows)
