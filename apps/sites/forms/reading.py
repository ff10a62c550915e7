"""How lines are read, and which of them are this site's pages."""

from django import forms

from apps.sites import fields
from apps.sites.fields import LinesField, PatternsField, as_validation_error
from apps.sites.forms.base import SettingsForm
from apps.sites.models import Site
from weblogmine.engine.logs.formats.server_format import check_server_format
from weblogmine.engine.logs.settings import BUILT_IN_PARAMETERS


class HostsForm(SettingsForm):
    title = "Hosts"
    summary = "Views of other hosts are skipped, and referrers from them count as outside sources."
    hosts = LinesField(
        fields.host_name,
        label="This site's host names",
        help_text="One a line; www and ports make no difference. Empty leaves them to be guessed from the logs.",
        example="example.com",
    )

    class Meta:
        model = Site
        fields = ["hosts"]

    def adapt(self) -> None:
        if guessed := self.instance.guesses.get("hosts"):
            self.fields["hosts"].widget.attrs["placeholder"] = "\n".join(guessed)


class PagesForm(SettingsForm):
    title = "Pages"
    summary = "What counts as a page, and as the same page. Write one entry a line; * stands for any text."
    page_groups = PatternsField(
        label="Groups",
        help_text="Pages that fit a pattern become one page, named by it. The first that fits is used.",
        example="/product/*",
    )
    excluded_pages = PatternsField(label="Left out", help_text="Their views are skipped.", example="/internal/*")
    included_pages = PatternsField(
        label="Always pages",
        help_text="Counted even if they look like assets, downloads, API calls or login machinery.",
        example="/login",
    )
    page_parameters = LinesField(
        fields.parameter_name,
        label="Query parameters that name a page",
        help_text=f"All others are dropped, except these built-in ones: {', '.join(BUILT_IN_PARAMETERS)}.",
        example="sku",
    )

    class Meta:
        model = Site
        fields = ["page_groups", "excluded_pages", "included_pages", "page_parameters"]


class FormatForm(SettingsForm):
    title = "Log format"
    summary = "The usual formats are recognised unaided. For any other, paste the line that defines it."
    trial_lines = forms.CharField(
        label="Lines to preview",
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="Not saved. Empty means the first lines of the latest file.",
    )

    class Meta:
        model = Site
        fields = ["server_format"]
        labels = {"server_format": "Apache's LogFormat or nginx's log_format"}
        widgets = {
            "server_format": forms.Textarea(
                {"rows": 4, "spellcheck": "false", "placeholder": "log_format main '$remote_addr [$time_local] …';"}
            )
        }

    def clean_server_format(self) -> str:
        with as_validation_error():
            check_server_format(self.cleaned_data["server_format"])
        return self.cleaned_data["server_format"]
