from typing import Any

from django import forms
from django.db import transaction

from apps.logs.services import refresh_site
from apps.sites.models import Site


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
