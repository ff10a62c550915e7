"""What happens to a site unattended."""

from django import forms
from django.conf import settings

from apps.sites.fields import as_validation_error
from apps.sites.forms.base import SettingsForm
from apps.sites.models import Site
from apps.upkeep.watching import check_pattern


class ScheduleForm(SettingsForm):
    title = "Schedule"
    summary = "An upload is mined at once. The schedule covers files that arrive by themselves."

    class Meta:
        model = Site
        fields = ["schedule", "schedule_time", "watch_pattern"]
        labels = {"schedule": "Mine", "schedule_time": "At", "watch_pattern": "Collect from the watched folder"}
        help_texts = {
            "schedule": "Weekly means Mondays.",
            "schedule_time": "In the site's time zone.",
            "watch_pattern": "A pattern inside that folder, such as nginx/access.log*",
        }
        widgets = {"schedule_time": forms.TimeInput({"type": "time"}, format="%H:%M")}

    def adapt(self) -> None:
        # The folder may hold other sites' logs, so only the instance's admin points a site at it.
        if not (self.admin and settings.WATCH_ROOT):
            del self.fields["watch_pattern"]

    def clean_watch_pattern(self) -> str:
        if pattern := self.cleaned_data["watch_pattern"]:
            with as_validation_error():
                check_pattern(pattern)
        return pattern


class RetentionForm(SettingsForm):
    title = "Retention"
    summary = "What is removed each night. Removed data cannot be brought back."

    class Meta:
        model = Site
        fields = ["keep_originals_days", "keep_sessions_days", "keep_runs"]
        widgets = {name: forms.NumberInput({"placeholder": "For ever"}) for name in fields[:2]}
        labels = {
            "keep_originals_days": "Days to keep original files",
            "keep_sessions_days": "Days to keep sessions",
            "keep_runs": "Runs to keep",
        }
        help_texts = {
            "keep_originals_days": "Counted from upload. Only originals hold visitors' addresses. Without its "
            "original, a file keeps its sessions, but changes to pages, people and format no longer reach it.",
            "keep_sessions_days": "Older sessions go, with their files and the runs that used them.",
        }
