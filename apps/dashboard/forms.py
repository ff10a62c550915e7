from datetime import date, timedelta

from django import forms

from apps.mining.models import Run

RECENT_DAYS = (7, 30, 90)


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


def recent_spans(run: Run | None) -> list[tuple[int, date, date]]:
    """Each span that ends with the run and is shorter: its number of days, its first and its last."""
    if not (run and run.first_day and run.last_day):
        return []
    spans = [(days, run.last_day - timedelta(days - 1), run.last_day) for days in RECENT_DAYS]
    return [span for span in spans if span[1] > run.first_day]
