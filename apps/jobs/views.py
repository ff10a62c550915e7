from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, Count, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import member_view, owner_view
from apps.jobs import outcomes
from apps.jobs.models import Job
from apps.jobs.sweeper import workers_alive
from apps.sites.models import Site

JOBS_PER_PAGE = 50


@member_view
@require_safe
def job_list(request: HttpRequest, site: Site) -> HttpResponse:
    state = request.GET.get("state", "")
    jobs = site.jobs.filter(state=state) if state in Job.State.values else site.jobs.all()
    running_first = Case(When(state=Job.State.RUNNING, then=0), default=1)
    page = Paginator(jobs.order_by(running_first, "-id"), JOBS_PER_PAGE).get_page(request.GET.get("p"))
    counts = dict(site.jobs.values_list("state").annotate(Count("id")))
    states = [(value, label, counts.get(value, 0)) for value, label in Job.State.choices]
    context = {"site": site, "page": page, "state": state, "states": states, "alive": workers_alive()}
    return render(request, "jobs/list.html", context)


@owner_view
@require_POST
def retry(request: HttpRequest, site: Site, job: int) -> HttpResponse:
    outcomes.retry(get_object_or_404(site.jobs, id=job))
    messages.success(request, "The job is queued again.")
    return redirect("jobs:list", site=site.slug)


@owner_view
@require_POST
def cancel(request: HttpRequest, site: Site, job: int) -> HttpResponse:
    outcomes.cancel(get_object_or_404(site.jobs, id=job))
    messages.success(request, "The job is cancelled, with any that needed it. Retry brings them back.")
    return redirect("jobs:list", site=site.slug)
