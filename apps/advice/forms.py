from datetime import date
from typing import Any

from django import forms

from apps.advice.entries import OPEN
from apps.advice.models import Decision

_EARLIEST = date(1990, 1, 1)


class DecisionForm(forms.Form):
    state = forms.ChoiceField(choices=[(OPEN, "Open"), *Decision.State.choices])
    done_on = forms.DateField(required=False, input_formats=["%Y-%m-%d"])

    def __init__(self, data: Any, today: date) -> None:
        super().__init__(data)
        self.today = today

    def clean_done_on(self) -> date | None:
        day = self.cleaned_data["done_on"]
        if day and not _EARLIEST <= day <= self.today:
            raise forms.ValidationError("The day of the change must be today or a day in the past.")
        return day
