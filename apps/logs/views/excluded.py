from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from apps.accounts.access import member_view
from apps.logs.excluded import Excluded
from apps.logs.forms import ExcludedFilter
from apps.sites.models import Site
from weblogmine.engine.logs.reasons import explanation, label

SESSIONS_A_PAGE = 25


@member_view
def excluded_sessions(request: HttpRequest, site: Site) -> HttpResponse:
    form = ExcludedFilter(request.GET)
    form.full_clean()
    excluded = Excluded(site, **form.cleaned_data)
    page = Paginator(excluded, SESSIONS_A_PAGE).get_page(request.GET.get("p"))
    reason = form.cleaned_data.get("reason", "")
    context = {
        "site": site,
        "form": form,
        "reason": reason,
        "explanation": explanation(reason),
        "reasons": [(name, label(name), count) for name, count in excluded.by_reason.most_common()],
        "total": excluded.by_reason.total(),
        "agents": excluded.top_agents() if page.number == 1 else [],
        "page": page,
        "sessions": [(session, label(session.reason)) for session in page],
    }
    with timezone.override(site.zone):
        return render(request, "logs/excluded.html", context)
