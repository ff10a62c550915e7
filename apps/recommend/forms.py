from typing import Any

from django import forms

from apps.recommend.models import Evaluation

MAX_PAGES_ASKED = 100
MAX_ADDRESS_LENGTH = 2000
MAX_UPLOAD_BYTES = 200_000_000


class EvaluationForm(forms.ModelForm):
    file = forms.FileField(
        label="Ratings file",
        required=False,
        help_text="A CSV table with the columns user, item and rating.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt"}),
    )

    class Meta:
        model = Evaluation
        fields = ["ratings", "split", "given", "top", "folds", "repeats"]
        labels = {"ratings": "Data", "split": "Test on", "given": "Pages given", "top": "Suggestions"}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.last_upload = (
            self.instance.site.evaluations.exclude(file_path="").only("site", "file_name", "file_path").first()
        )
        if self.last_upload:
            self.fields["file"].help_text += f" Leave it empty to use {self.last_upload.file_name} again."

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if upload := data.get("file"):
            data["ratings"] = Evaluation.Ratings.FILE
            if upload.size > MAX_UPLOAD_BYTES:
                self.add_error("file", f"{upload.name} is larger than the limit of {MAX_UPLOAD_BYTES // 10**6} MB.")
        elif data.get("ratings") == Evaluation.Ratings.FILE and "file" not in self.errors:
            if self.last_upload is None:
                self.add_error("file", "Choose a file of ratings.")
            else:
                self.instance.file_name, self.instance.file_path = (
                    self.last_upload.file_name,
                    self.last_upload.file_path,
                )
        return data
