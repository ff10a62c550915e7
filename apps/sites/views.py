from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Max, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import add_owner, member_view, owner_view, sites_of
from apps.logs import previews
from apps.logs.hosts import other_hosts
from apps.sites.fields import time_zones
from apps.sites.forms.base import SettingsForm
from apps.sites.forms.general import GeneralForm
from apps.sites.forms.sections import form_adding, settings_sections
from apps.sites.models import Site
from apps.sites.services import create_site, delete_site


def site_list(request: HttpRequest) -> HttpResponse:
    sites = sites_of(request.user).annotate(sessions=Sum("segments__session_count"), last_day=Max("segments__day"))
    sites = sites.order_by("name", "id")
    return render(request, "sites/list.html", {"sites": sites}) if sites else redirect("sites:create")


def create(request: HttpRequest) -> HttpResponse:
    form = GeneralForm(request.POST or None)
    if not form.is_valid():
        return render(request, "sites/create.html", {"form": form, "time_zones": time_zones()})
    with transaction.atomic():
        site = create_site(**form.cleaned_data)
        add_owner(request.user, site)
    return redirect("dashboard:overview", site.slug)


@member_view
def site_settings(request: HttpRequest, site: Site, section: str = "general") -> HttpResponse:
    # The lists can hold addresses, which only owners may see.
    if not vars(request)["is_owner"]:
        return render(request, "sites/summary.html", {"site": site, "sessions": site.session_settings()})
    sections = settings_sections(site)
    if section not in sections:
        raise Http404
    # A form writes to its instance even when it is invalid or only previewed.
    draft = Site.objects.get(id=site.id)
    form = sections[section](request.POST or None, instance=draft, admin=request.user.is_superuser)
    if form.is_valid() and "preview" not in request.POST:
        form.apply()
        messages.success(request, "Saved." + (" The results are being updated." if site.files.exists() else ""))
        return redirect(request.path)
    context = {"site": site, "form": form, "section": section, "sections": [(n, f.title) for n, f in sections.items()]}
    return render(request, [f"sites/{section}.html", "sites/settings.html"], context | _extras(site, section, form))


def _extras(site: Site, section: str, form: SettingsForm) -> dict[str, Any]:
    """What a section shows besides its form. A form that is valid here is being previewed."""
    lost = {"without_originals": site.files.filter(original="").count()}
    match section:
        case "general":
            return {"time_zones": time_zones()}
        case "hosts":
            return {"other_hosts": other_hosts(site)}
        case "pages":
            effects = previews.pattern_effects(site, form.instance) if form.is_valid() else None
            return lost | {"effects": effects, "suggestions": previews.suggested_parameters(site)}
        case "format" if form.is_valid():
            return lost | {"trial": previews.try_format(form.instance, form.cleaned_data["trial_lines"])}
        case "format" | "people":
            return lost
    return {}


@require_POST
@owner_view
def add_entry(request: HttpRequest, site: Site) -> HttpResponse:
    """One click that makes a host an alias, keeps a parameter or overrules the verdict on an agent."""
    field, entry = request.POST.get("field", ""), request.POST.get("entry", "")
    form = form_adding(site, field, entry)
    if form is None:
        raise Http404
    if form.is_valid():
        form.apply()
        messages.success(request, f"Added {entry} under Settings, {form.title}. The results are being updated.")
    else:
        messages.error(request, str(form.errors[field][0]))
    return redirect("dashboard:overview", site.slug)


@require_POST
@owner_view
def delete(request: HttpRequest, site: Site) -> HttpResponse:
    if request.POST.get("name", "").strip() != site.name:
        messages.error(request, "Nothing was deleted: that is not this site's name.")
        return redirect("sites:settings", site.slug)
    delete_site(site)
    messages.success(request, f"Deleted {site.name}.")
    return redirect("sites:list")
