"""A site's settings, a section at a time."""

from apps.sites.fields import LinesField
from apps.sites.forms.base import SettingsForm
from apps.sites.forms.general import GeneralForm
from apps.sites.forms.mining import MiningForm
from apps.sites.forms.reading import FormatForm, HostsForm, PagesForm
from apps.sites.forms.upkeep import RetentionForm, ScheduleForm
from apps.sites.forms.visitors import PeopleForm, SessionsForm
from apps.sites.models import Site

SECTIONS: dict[str, type[SettingsForm]] = {
    "general": GeneralForm,
    "mining": MiningForm,
    "sessions": SessionsForm,
    "hosts": HostsForm,
    "pages": PagesForm,
    "people": PeopleForm,
    "format": FormatForm,
    "schedule": ScheduleForm,
    "retention": RetentionForm,
}


def settings_sections(site: Site) -> dict[str, type[SettingsForm]]:
    """Baskets are neither cleaned nor dated."""
    for_baskets = ("general", "mining", "schedule", "retention")
    return {name: form for name, form in SECTIONS.items() if name in for_baskets or not site.holds_baskets}


def form_adding(site: Site, field: str, entry: str) -> SettingsForm | None:
    """A bound form that adds one entry to one of the site's lists, or None if there is no such list."""
    for section in SECTIONS.values():
        if isinstance(section.base_fields.get(field), LinesField):
            entries = site.session_settings().hosts if field == "hosts" else getattr(site, field)
            form = section({field: "\n".join([*entries, entry])}, instance=site)
            form.fields = {field: form.fields[field]}
            return form
    return None
