from django import forms

from apps.mining.models import Run


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label, required=False, widget=forms.DateInput({"type": "date", "required": True}, "%Y-%m-%d")
    )


class PeriodForm(forms.Form):
    """With neither day, it asks for an ordinary run."""

    first_day = _day("From")
    last_day = _day("To")

    @classmethod
    def for_days_of(cls, run: Run | None) -> "PeriodForm":
        return cls(initial={"first_day": run.first_day, "last_day": run.last_day} if run else {})
