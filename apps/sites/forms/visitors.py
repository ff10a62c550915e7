"""Who counts as a visitor, and how their views are divided."""

import re

from django import forms

from apps.sites import fields
from apps.sites.fields import LinesField
from apps.sites.forms.base import SettingsForm
from apps.sites.models import Site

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
            note = f" Guessed to send referrer spam: {', '.join(spam)}. List a host here to keep its visitors."
            self.fields["always_people"].help_text += note
        for name, (label, help_text) in _GUESSED.items():
            guess = {None: "Guess", True: "Guess (now yes)", False: "Guess (now no)"}[self.instance.guesses.get(name)]
            widget = forms.NullBooleanSelect()
            widget.choices = [("unknown", guess), ("true", "Yes"), ("false", "No")]
            self.fields[name] = forms.NullBooleanField(required=False, label=label, help_text=help_text, widget=widget)
