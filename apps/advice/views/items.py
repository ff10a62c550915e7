"""The ranked list, one item, decisions, and the two downloads."""

from collections import Counter
from datetime import datetime

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from apps.advice import services, wording
from apps.advice.entries import OPEN, Entry, all_entries, find_entry
from apps.advice.evidence import rules_behind, section_trees
from apps.advice.exports import entry_rows
from apps.advice.forms import DecisionForm
from apps.advice.models import Decision
from apps.advice.shown import Reviewed, review_view
from apps.ui.downloads import download

ITEMS_PER_PAGE = 15
STATES = (OPEN, *Decision.State.values)


@review_view
@require_safe
def ranked_list(request: HttpRequest, shown: Reviewed) -> HttpResponse:
    entries = all_entries(shown.site, shown.run)
    state = state if (state := request.GET.get("state", "")) in STATES else OPEN
    states = Counter(entry.state for entry in entries)
    entries = [entry for entry in entries if entry.state == state]
    kinds = Counter(entry.item.kind for entry in entries)
    kind = kind if (kind := request.GET.get("kind", "")) in kinds else ""
    chosen = [entry for entry in entries if kind in ("", entry.item.kind)]
    return shown.render(
        request,
        "list",
        page=Paginator(chosen, ITEMS_PER_PAGE).get_page(request.GET.get("p")),
        state=state,
        states=[(name, states[name]) for name in STATES],
        kind=kind,
        kinds=[(name, label, kinds[name]) for name, label in wording.KINDS.items() if kinds[name]],
        has_any=bool(states),
    )


@review_view
@require_safe
def item(request: HttpRequest, shown: Reviewed, key: str) -> HttpResponse:
    entry, zone = _entry(shown, key), shown.site.zone
    return shown.render(
        request,
        "item",
        entry=entry,
        rules=rules_behind(shown.run, entry.item),
        samples=[
            (f"{datetime.fromtimestamp(one.start, zone):%d %b %Y, %H:%M}", one.stops) for one in entry.item.samples
        ],
        today=shown.site.today(),
        trees=section_trees(entry.item) if entry.item.kind == "hub" else None,
    )


@review_view
@require_POST
def decide(request: HttpRequest, shown: Reviewed, key: str) -> HttpResponse:
    entry, form = _entry(shown, key), DecisionForm(request.POST, shown.site.today())
    if not form.is_valid():
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
        return redirect(entry.url + shown.query)
    services.decide(entry, **form.cleaned_data)
    state = form.cleaned_data["state"]
    messages.success(request, f"{'Reopened' if state == OPEN else state.capitalize()}: {entry.sentence}.")
    is_gone = state == OPEN and entry.rank is None
    if "from_list" not in request.POST and not is_gone:
        return redirect(entry.url + shown.query)
    return redirect(f"{reverse('advice:list', args=[shown.slug])}?{request.GET.urlencode()}".rstrip("?"))


@review_view
@require_safe
def csv(request: HttpRequest, shown: Reviewed) -> HttpResponseBase:
    return download(entry_rows(all_entries(shown.site, shown.run)), name=f"{shown.slug}-advice")


@review_view
@require_safe
def report(request: HttpRequest, shown: Reviewed) -> HttpResponse:
    entries = all_entries(shown.site, shown.run)
    headings = {"accepted": "Agreed changes", OPEN: "Suggested changes", "done": "Changes made"}
    groups = [(heading, [entry for entry in entries if entry.state == state]) for state, heading in headings.items()]
    response = shown.render(request, "report", groups=[group for group in groups if group[1]], today=shown.site.today())
    response["Content-Disposition"] = content_disposition_header(True, f"{shown.slug}-advice.html") or ""
    return response


def _entry(shown: Reviewed, key: str) -> Entry:
    if entry := find_entry(shown.site, shown.run, key):
        return entry
    raise Http404
