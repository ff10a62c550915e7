from django import forms

from apps.sites.fields import TimeZoneField
from apps.sites.forms.base import SettingsForm
from apps.sites.models import Site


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
