from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from apps.accounts.access import member_view, owner_view
from apps.jobs.progress import stage_progress
from apps.logs.accounting import skipped_lines
from apps.logs.coverage import Coverage
from apps.logs.originals import original_blocks
from apps.logs.services import delete_file
from apps.logs.waterfall import waterfall
from apps.sites.models import Site

FILES_A_PAGE = 50


@member_view
def file_list(request: HttpRequest, site: Site) -> HttpResponse:
    coverage = Coverage(site)
    year = next((year for year in coverage.years if str(year) == request.GET.get("year")), None)
    context = {
        "site": site,
        "page": Paginator(site.files.defer("summary").order_by("-id"), FILES_A_PAGE).get_page(request.GET.get("p")),
        "totals": site.files.aggregate(files=Count("id"), lines=Sum("lines"), page_views=Sum("page_views")),
        "coverage": coverage,
        "year": year,
        "months": coverage.months(year),
        "stages": stage_progress(site),
    }
    with timezone.override(site.zone):
        return render(request, "logs/files.html", context)


@member_view
def file_page(request: HttpRequest, site: Site, file_id: int) -> HttpResponse:
    file = get_object_or_404(site.files, id=file_id)
    skipped = skipped_lines(file)
    settled = file.lines > 0 and file.lines == file.page_views + sum(file.skipped.values())
    context = {
        "site": site,
        "file": file,
        "skipped": skipped,
        "figure": waterfall(file, skipped) if settled else None,
        "stages": stage_progress(site),
    }
    with timezone.override(site.zone):
        return render(request, "logs/file.html", context)


@owner_view
def download(request: HttpRequest, site: Site, file_id: int) -> StreamingHttpResponse:
    file = get_object_or_404(site.files, id=file_id)
    if not file.original:
        raise Http404
    headers = {
        "Content-Disposition": content_disposition_header(True, file.name) or "",
        "Content-Length": str(file.size),
        "Cache-Control": "private, no-store",
    }
    return StreamingHttpResponse(original_blocks(file), content_type="application/octet-stream", headers=headers)


@require_POST
@owner_view
def delete(request: HttpRequest, site: Site, file_id: int) -> HttpResponse:
    file = get_object_or_404(site.files, id=file_id)
    delete_file(file)
    messages.success(request, f"Deleted {file.name}. The results will be as if it had never been added.")
    return redirect("logs:files", site.slug)
