from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from apps.goals.models import Table
from apps.sites.fields import as_validation_error
from apps.sites.models import Site
from weblogmine.engine.logs.addresses import names_of
from weblogmine.engine.patterns.thresholds import format_share, parse_share
from weblogmine.engine.tables import check_size

MAX_GOALS = 50
MAX_IGNORED = 100


class GoalForm(forms.Form):
    page = forms.CharField(
        label="Goal page",
        max_length=500,
        help_text="Such as the page after a purchase. In /orders/*/thanks, the star stands for any text.",
        widget=forms.TextInput(attrs={"list": "goal-pages", "autocomplete": "off", "placeholder": "/checkout/thanks"}),
    )

    def __init__(self, data: QueryDict | None, *, site: Site) -> None:
        super().__init__(data)
        self.site = site

    def clean_page(self) -> str:
        if self.site.goals.count() >= MAX_GOALS:
            raise forms.ValidationError(f"A site can have {MAX_GOALS} goals. Delete one first.")
        page = self.cleaned_data["page"]
        if self.site.holds_baskets or "*" in page:
            return page
        return names_of([page], self.site.cleaning_settings())[0][:500]


class UploadForm(forms.Form):
    file = forms.FileField(
        label="CSV file",
        help_text="One row for each order or other case, under a row of column names.",
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt"}),
    )

    def clean_file(self) -> UploadedFile:
        with as_validation_error():
            check_size(self.cleaned_data["file"].size)
        return self.cleaned_data["file"]


class DominanceForm(forms.Form):
    dominance = forms.CharField(
        required=False,
        help_text="Leave it empty to split only where chance is ruled out. With a share such as 80%, the tree "
        "splits until one outcome has that share of each leaf, chance or not.",
    )

    def clean_dominance(self) -> str:
        text = self.cleaned_data["dominance"]
        with as_validation_error():
            return text and format_share(parse_share(text, "dominance"))


class GoalSettingsForm(DominanceForm):
    ignored = forms.CharField(
        label="Pages to leave out",
        required=False,
        max_length=10_000,
        help_text="One a line; a star stands for any text. For pages that only restate the goal.",
        widget=forms.Textarea(attrs={"rows": 3}),
    )
    field_order = ["ignored"]

    def clean_ignored(self) -> list[str]:
        pages = [line.strip() for line in self.cleaned_data["ignored"].splitlines() if line.strip()]
        if len(pages) > MAX_IGNORED:
            raise forms.ValidationError(f"Give at most {MAX_IGNORED} pages or patterns.")
        return pages


class TableSettingsForm(DominanceForm):
    field_order = ["outcome", "ignored"]

    def __init__(self, data: QueryDict | None, *, table: Table) -> None:
        super().__init__(data, initial={name: getattr(table, name) for name in ("outcome", "ignored", "dominance")})
        columns = [(column, column) for column in table.columns]
        self.fields["outcome"] = forms.ChoiceField(label="Outcome column", choices=columns)
        self.fields["ignored"] = forms.MultipleChoiceField(
            label="Columns to leave out", choices=columns, required=False, widget=forms.CheckboxSelectMultiple
        )
        self.order_fields(self.field_order)
