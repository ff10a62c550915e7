from django import forms

from weblogmine.engine.logs.reasons import Reason


class ExcludedFilter(forms.Form):
    reason = forms.ChoiceField(
        required=False, choices=[(reason, reason) for reason in Reason], widget=forms.HiddenInput
    )
    first = forms.DateField(required=False, label="From", widget=forms.DateInput({"type": "date"}))
    last = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))
