from django import forms

from apps.sites.fields import as_validation_error
from apps.sites.forms.base import SettingsForm
from apps.sites.models import Site
from weblogmine.engine.patterns.thresholds import check_max_length, format_share, parse_share, spell_support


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
        with as_validation_error():
            return spell_support(self.cleaned_data["min_support"])

    def clean_min_confidence(self) -> str:
        with as_validation_error():
            return format_share(parse_share(self.cleaned_data["min_confidence"], "minimum confidence"))

    def clean_max_length(self) -> int:
        with as_validation_error():
            return check_max_length(self.cleaned_data["max_length"])
