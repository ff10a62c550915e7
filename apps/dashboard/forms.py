from django import forms


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label, required=False, widget=forms.DateInput({"type": "date", "required": True}, "%Y-%m-%d")
    )


class PeriodForm(forms.Form):
    """With neither day, it asks for an ordinary run."""

    first_day = _day("From")
    last_day = _day("To")
