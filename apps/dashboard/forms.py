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

    @property
    def shortcuts(self) -> list[tuple[int, date, date]]:
        """Each recent span that is shorter than the run: its number of days, its first and its last."""
        first, last = self.initial.get("first_day"), self.initial.get("last_day")
        spans = [(days, last - timedelta(days - 1), last) for days in RECENT_DAYS] if first and last else []
        return [span for span in spans if span[1] > first]
