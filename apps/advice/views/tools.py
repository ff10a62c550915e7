"""Placement, prefetch and the link map."""

import json
from datetime import datetime

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.access import owner_view
from apps.advice import link_maps
from apps.advice.audience import audience_of
from apps.advice.shown import Reviewed, review_view
from apps.sites.models import Site
from apps.ui.downloads import download
from apps.ui.formats import counted
from weblogmine.engine.advice.prefetch import Prefetch, speculation_rules
from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.addresses import names_of

PAGES_PER_PAGE = 50
HALF_A_DAY = 12 * 3600


@review_view
@require_safe
def placement(request: HttpRequest, shown: Reviewed) -> HttpResponse:
    page = request.GET.get("page", "").strip()
    if not page:
        return shown.render(request, "placement")
    audience = audience_of(shown.run)
    if page not in audience.pages["page"] and shown.review.first_day:
        [page] = names_of([page], shown.site.cleaning_settings())
    carriers = audience.carriers(page)
    exists = link_maps.links_exist(link_maps.link_map_of(shown.site), [(carrier.page, page) for carrier in carriers])
    return shown.render(
        request,
        "placement",
        page=page,
        rows=[(carrier, exists.get((carrier.page, page))) for carrier in carriers],
        is_known=page in audience.pages["page"],
        has_stand_ins=audience.stand_ins(page).any(),
        sessions=audience.seen["session"].n_unique(),
    )


@review_view
@require_safe
def prefetch(request: HttpRequest, shown: Reviewed) -> HttpResponse:
    plan = Prefetch(**shown.review.prefetch or {"pages": []})
    # The plan's midnight ignores changes of the clock, so it may fall on the day before. Its noon cannot.
    test_day = plan.test_start and datetime.fromtimestamp(plan.test_start + HALF_A_DAY, shown.site.zone).date()
    return shown.render(request, "prefetch", plan=plan, test_day=test_day)


@review_view
@require_safe
def speculation_file(request: HttpRequest, shown: Reviewed) -> HttpResponse:
    if not shown.review.prefetch or not (pages := shown.review.prefetch["pages"]):
        raise Http404
    # Escaped, the file can also be pasted into a script element.
    text = json.dumps(speculation_rules(pages), indent=2).replace("<", "\\u003c")
    headers = {"Content-Disposition": content_disposition_header(True, "speculation-rules.json")}
    return HttpResponse(text, content_type="application/speculationrules+json", headers=headers)


@review_view
@require_safe
def link_map(request: HttpRequest, shown: Reviewed) -> HttpResponseBase:
    stored = link_maps.link_map_of(shown.site)
    unvisited = link_maps.unvisited_pages(stored, audience_of(shown.run).pages["page"]).to_list() if stored else []
    if request.GET.get("format") == "csv":
        return download(({"page": page} for page in unvisited), name=f"{shown.slug}-unvisited")
    page = Paginator(unvisited, PAGES_PER_PAGE).get_page(request.GET.get("p"))
    return shown.render(request, "link_map", link_map=stored, page=page)


@owner_view
@require_POST
def change_link_map(request: HttpRequest, site: Site) -> HttpResponse:
    if "delete" in request.POST:
        link_maps.delete_link_map(site)
        messages.success(request, "The link map is deleted.")
        return redirect("advice:link_map", site.slug)
    try:
        stored = link_maps.save_link_map(site, request.FILES.getlist("files"))
        messages.success(
            request, f"Read {counted(stored.page_count, 'page')} and {counted(stored.link_count, 'link')}."
        )
    except InputError as error:
        messages.error(request, str(error))
    return redirect("advice:link_map", site.slug)
