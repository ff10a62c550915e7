"""A site's settings, a section at a time."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.db import transaction

from apps.logs.services import refresh_site
from apps.sites import fields
from apps.sites.fields import LinesField, TimeZoneField, as_validation_error
from apps.sites.models import Site
from apps.upkeep.watching import check_pattern
from weblogmine.engine.logs.formats.server_format import check_server_format
from weblogmine.engine.logs.settings import BUILT_IN_PARAMETERS
from weblogmine.engine.patterns.thresholds import check_max_length, format_share, parse_share

_GUESSED = {
    "assets_logged": (
        "Assets are in the logs",
        "If so, a visit with no assets and no referrers is a robot's. Say no if a CDN serves them.",
    ),
    "agents_logged": ("User agents are in the logs", "If so, a visit without a browser's agent is suspect."),
    "referrers_logged": ("Referrers are in the logs", "If not, their absence is not held against a visit."),
    "unmarked_prefetches": (
        "Firefox prefetches pages",
        "If so, its views that come within seconds of their referrer, and lead nowhere, are skipped.",
    ),
}
_CLIENT_EXAMPLE = "192.0.2.0/24"


class SettingsForm(forms.ModelForm):
    title = ""
    summary = ""

    def __init__(self, *arguments: Any, admin: bool = False, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.admin = admin
        self.adapt()

    def adapt(self) -> None:
        """Fit the fields to this site and user."""

    @transaction.atomic
    def apply(self) -> None:
        """Saves these fields alone, since jobs write others, and queues the work that the change calls for."""
        self.instance.save(update_fields=[name for name in self.fields if hasattr(Site, name)])
        if self.instance.files.exists():
            refresh_site(self.instance)


class GeneralForm(SettingsForm):
    title = "General"
    time_zone = TimeZoneField()

    class Meta:
        model = Site
        fields = ["name", "time_zone"]
        widgets = {"name": forms.TextInput({"placeholder": "example.com"})}

    def clean_name(self) -> str:
        if not self.cleaned_data["name"].isprintable():
            raise forms.ValidationError("A name cannot hold control characters.")
        return self.cleaned_data["name"]


class MiningForm(SettingsForm):
    title = "Mining"
    summary = "Which rules are found. Write a share as 0.005, 0.5% or 1/200."

    class Meta:
        model = Site
        fields = ["min_support", "min_confidence", "max_length", "window_days"]
        widgets = {
            "min_support": forms.TextInput({"placeholder": "Automatic"}),
            "window_days": forms.NumberInput({"placeholder": "All"}),
        }
        labels = {
            "min_support": "Minimum support",
            "min_confidence": "Minimum confidence",
            "max_length": "Most pages in a rule",
            "window_days": "Days to mine",
        }
        help_texts = {
            "min_support": "The share of all sessions that must hold a rule's pages. Empty follows the site's size.",
            "min_confidence": "Of the sessions with a rule's left side, the share that must also have its right.",
            "max_length": "Both sides together.",
            "window_days": "Only the latest so many days. Empty means all.",
        }

    def clean_min_support(self) -> str:
        automatic = self.cleaned_data["min_support"].lower() in ("", "auto", "automatic")
        return "" if automatic else self._share("min_support", "minimum support")

    def clean_min_confidence(self) -> str:
        return self._share("min_confidence", "minimum confidence")

    def clean_max_length(self) -> int:
        with as_validation_error():
            return check_max_length(self.cleaned_data["max_length"])

    def _share(self, field: str, name: str) -> str:
        with as_validation_error():
            return format_share(parse_share(self.cleaned_data[field], name))


class SessionsForm(SettingsForm):
    title = "Sessions"
    summary = "How one visitor's page views are divided into visits."
    heuristic = forms.ChoiceField(
        label="A session ends",
        widget=forms.RadioSelect,
        choices=[
            (Site.Heuristic.GAP, "Gap: when the visitor pauses for the timeout"),
            (Site.Heuristic.DURATION, "Duration: one timeout after it began"),
            (Site.Heuristic.REFERRER, "Referrer: when a page is not reached from one of its own"),
        ],
    )

    class Meta:
        model = Site
        fields = ["heuristic", "timeout_minutes", "session_cookie"]
        labels = {"timeout_minutes": "Timeout in minutes"}
        help_texts = {
            "session_cookie": "The name of a cookie that your log records, such as PHPSESSID. It then tells "
            "visitors apart, in place of their address and user agent."
        }

    def clean_session_cookie(self) -> str:
        if re.search(r"[\s=;,]", self.cleaned_data["session_cookie"]):
            raise forms.ValidationError("Give the cookie's name alone, without its value.")
        return self.cleaned_data["session_cookie"]


class HostsForm(SettingsForm):
    title = "Hosts"
    summary = "Views of other hosts are skipped, and referrers from them count as outside sources."
    hosts = LinesField(
        fields.host_name,
        label="This site's host names",
        help_text="One a line; www and ports make no difference. Empty leaves them to be guessed from the logs.",
        example="example.com",
    )

    class Meta:
        model = Site
        fields = ["hosts"]

    def adapt(self) -> None:
        if guessed := self.instance.guesses.get("hosts"):
            self.fields["hosts"].widget.attrs["placeholder"] = "\n".join(guessed)


class PagesForm(SettingsForm):
    title = "Pages"
    summary = "What counts as a page, and as the same page. Write one entry a line; * stands for any text."
    page_groups = LinesField(
        fields.page_pattern,
        label="Groups",
        help_text="Pages that fit a pattern become one page, named by it. The first that fits is used.",
        example="/product/*",
    )
    excluded_pages = LinesField(
        fields.page_pattern, label="Left out", help_text="Their views are skipped.", example="/internal/*"
    )
    included_pages = LinesField(
        fields.page_pattern,
        label="Always pages",
        help_text="Counted even if they look like assets, downloads, API calls or login machinery.",
        example="/login",
    )
    page_parameters = LinesField(
        fields.parameter_name,
        label="Query parameters that name a page",
        help_text=f"All others are dropped, except these built-in ones: {', '.join(BUILT_IN_PARAMETERS)}.",
        example="sku",
    )

    class Meta:
        model = Site
        fields = ["page_groups", "excluded_pages", "included_pages", "page_parameters"]


class PeopleForm(SettingsForm):
    title = "People and robots"
    summary = (
        "Write one entry a line: an address, a range, a piece of a user agent, or a whole user agent in double quotes."
    )
    staff = LinesField(
        fields.client_entry, label="Staff", help_text="Left out, whatever else is listed.", example=_CLIENT_EXAMPLE
    )
    always_people = LinesField(
        fields.client_entry, label="Always people", help_text="Kept, whatever they do.", example="OurKioskApp"
    )
    always_robots = LinesField(
        fields.client_entry,
        label="Always robots",
        help_text="Left out, besides those found by their agent or behaviour. To stop referrer spam, list its host.",
        example=_CLIENT_EXAMPLE,
    )

    class Meta:
        model = Site
        fields = ["staff", "always_people", "always_robots", *_GUESSED]

    def adapt(self) -> None:
        if spam := self.instance.session_settings().spam_sources:
            self.fields[
                "always_people"
            ].help_text += f" Guessed to send referrer spam: {', '.join(spam)}. List a host here to keep its visitors."
        for name, (label, help_text) in _GUESSED.items():
            guess = {None: "Guess", True: "Guess (now yes)", False: "Guess (now no)"}[self.instance.guesses.get(name)]
            widget = forms.NullBooleanSelect()
            widget.choices = [("unknown", guess), ("true", "Yes"), ("false", "No")]
            self.fields[name] = forms.NullBooleanField(required=False, label=label, help_text=help_text, widget=widget)


class FormatForm(SettingsForm):
    title = "Log format"
    summary = "The usual formats are recognised unaided. For any other, paste the line that defines it."
    trial_lines = forms.CharField(
        label="Lines to preview",
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="Not saved. Empty means the first lines of the latest file.",
    )

    class Meta:
        model = Site
        fields = ["server_format"]
        labels = {"server_format": "Apache's LogFormat or nginx's log_format"}
        widgets = {
            "server_format": forms.Textarea(
                {"rows": 4, "spellcheck": "false", "placeholder": "log_format main '$remote_addr [$time_local] …';"}
            )
        }

    def clean_server_format(self) -> str:
        with as_validation_error():
            check_server_format(self.cleaned_data["server_format"])
        return self.cleaned_data["server_format"]


class ScheduleForm(SettingsForm):
    title = "Schedule"
    summary = "An upload is mined at once. The schedule covers files that arrive by themselves."

    class Meta:
        model = Site
        fields = ["schedule", "schedule_time", "watch_pattern"]
        labels = {"schedule": "Mine", "schedule_time": "At", "watch_pattern": "Collect from the watched folder"}
        help_texts = {
            "schedule": "Weekly means Mondays.",
            "schedule_time": "In the site's time zone.",
            "watch_pattern": "A pattern inside that folder, such as nginx/access.log*",
        }
        widgets = {"schedule_time": forms.TimeInput({"type": "time"}, format="%H:%M")}

    def adapt(self) -> None:
        # The folder may hold other sites' logs, so only the instance's admin points a site at it.
        if not (self.admin and settings.WATCH_ROOT):
            del self.fields["watch_pattern"]

    def clean_watch_pattern(self) -> str:
        if pattern := self.cleaned_data["watch_pattern"]:
            with as_validation_error():
                check_pattern(pattern)
        return pattern


class RetentionForm(SettingsForm):
    title = "Retention"
    summary = "What is removed each night. Removed data cannot be brought back."

    class Meta:
        model = Site
        fields = ["keep_originals_days", "keep_sessions_days", "keep_runs"]
        widgets = {name: forms.NumberInput({"placeholder": "For ever"}) for name in fields[:2]}
        labels = {
            "keep_originals_days": "Days to keep original files",
            "keep_sessions_days": "Days to keep sessions",
            "keep_runs": "Runs to keep",
        }
        help_texts = {
            "keep_originals_days": "Counted from upload. Only originals hold visitors' addresses. Without its "
            "original, a file keeps its sessions, but changes to pages, people and format no longer reach it.",
            "keep_sessions_days": "Older sessions go, with their files and the runs that used them.",
        }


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


def sections_of(site: Site) -> dict[str, type[SettingsForm]]:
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
