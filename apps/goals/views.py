from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import member_view, owner_view
from apps.goals import services
from apps.goals.forms import GoalForm, GoalSettingsForm, TableSettingsForm, UploadForm
from apps.goals.models import Analysis, Goal, Table
from apps.goals.presentation import CONVERTS, describe, rate_chart, rule_rows
from apps.goals.suggestions import goal_suggestions
from apps.jobs.sweeper import workers_alive
from apps.sites.models import Site
from apps.ui.downloads import download


@member_view
def goal_list(request: HttpRequest, site: Site) -> HttpResponse:
    posted, uploading = request.method == "POST", "upload" in request.POST
    form = GoalForm(request.POST if posted and not uploading else None, site=site)
    upload = UploadForm(request.POST, request.FILES) if uploading else UploadForm()
    if form.is_valid():
        return redirect(services.add_goal(site, page=form.cleaned_data["page"]))
    if upload.is_valid():
        file = upload.cleaned_data["file"]
        return redirect(services.add_table(site, name=file.name, content=file))
    goals = list(site.goals.defer("report"))
    context = {"site": site, "form": form, "upload": upload, "goals": goals, "tables": site.tables.defer("report")}
    return render(request, "goals/list.html", context | goal_suggestions(site, {goal.name for goal in goals}))


@member_view
def goal_detail(request: HttpRequest, site: Site, id: int) -> HttpResponse:
    goal = get_object_or_404(site.goals.with_pending(), id=id)
    initial = {"ignored": "\n".join(goal.ignored), "dominance": goal.dominance}
    form = GoalSettingsForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        services.analyse(goal, **form.cleaned_data)
        return redirect(goal)
    report = goal.report or {}
    context = {
        "run": site.runs.defer("segments").current(),
        "chart": report.get("timeline") and rate_chart(report["timeline"]),
        "funnel": [stage | {"rate": stage["conversions"] / stage["sessions"]} for stage in report.get("funnel", [])],
        "result": report.get("explanation") and describe(report["explanation"], focus=CONVERTS),
        "unit": "baskets" if site.holds_baskets else "sessions",
    }
    return _detail(request, goal, form, context)


@member_view
def table_detail(request: HttpRequest, site: Site, id: int) -> HttpResponse:
    table = get_object_or_404(site.tables.with_pending(), id=id)
    form = TableSettingsForm(request.POST if request.method == "POST" else None, table=table)
    if form.is_valid():
        services.analyse(table, **form.cleaned_data)
        return redirect(table)
    context = {"result": table.report and describe(table.report["explanation"]), "unit": "rows"}
    return _detail(request, table, form, context)


@member_view
@require_safe
def progress(request: HttpRequest, site: Site, model: type[Goal | Table], id: int) -> HttpResponse:
    if not get_object_or_404(model.objects.with_pending().defer("report"), site=site, id=id).pending:
        return HttpResponse(status=204)
    return render(request, "goals/progress.html", {"stalled": not workers_alive()})


@member_view
@require_safe
def rules_csv(request: HttpRequest, site: Site, model: type[Goal | Table], id: int) -> HttpResponseBase:
    report = get_object_or_404(model.objects.all(), site=site, id=id).report
    if not report or not report["explanation"]:
        raise Http404
    return download(rule_rows(report["explanation"]), name=f"{site.slug}-{model.kind}-{id}-rules")


@owner_view
@require_POST
def delete(request: HttpRequest, site: Site, model: type[Goal | Table], id: int) -> HttpResponse:
    services.delete(get_object_or_404(model.objects.all(), site=site, id=id))
    messages.success(request, f"The {model.kind} is deleted.")
    return redirect("goals:list", site=site.slug)


def _detail(request: HttpRequest, analysis: Analysis, form: object, context: dict[str, object]) -> HttpResponse:
    shared = {"site": analysis.site, "analysis": analysis, "report": analysis.report, "form": form}
    return render(request, f"goals/{analysis.kind}.html", shared | context)
