from fractions import Fraction
from typing import Any, ClassVar

from django.db import models
from django.db.models import Exists, OuterRef, Value
from django.db.models.functions import Concat
from django.urls import reverse

from apps.jobs.models import Job
from apps.mining.models import Run
from apps.sites.models import Site, random_key


class AnalysisQuerySet(models.QuerySet[Any]):
    def with_pending(self) -> "AnalysisQuerySet":
        """In the row's own query: a job that ended between two queries would leave a stale page that never polls."""
        group = Concat(Value(f"{self.model.kind}-"), OuterRef("id"), output_field=models.CharField())
        return self.annotate(pending=Exists(Job.objects.unfinished().filter(site=OuterRef("site"), group=group)))


class Analysis(models.Model):
    """An outcome to explain, and the latest explanation. A job fills `report`, so that pages only read it."""

    kind: ClassVar[str]

    id = models.BigAutoField(primary_key=True)
    site = models.ForeignKey(Site, models.CASCADE, related_name="%(class)ss")
    name = models.CharField(max_length=500)
    # Pages or columns to leave out.
    ignored = models.JSONField(default=list, blank=True)
    # Text, to stay exact. Blank splits by significance.
    dominance = models.CharField(max_length=40, blank=True)

    report = models.JSONField(null=True)
    computed = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    objects = AnalysisQuerySet.as_manager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse(f"goals:{self.kind}", kwargs={"site": self.site.slug, "id": self.id})

    @property
    def group(self) -> str:
        """Its jobs run one at a time, so the last to finish has seen the latest settings."""
        return f"{self.kind}-{self.id}"

    @property
    def dominance_share(self) -> Fraction | None:
        return Fraction(self.dominance) if self.dominance else None


class Goal(Analysis):
    """Its name is the goal page, or a pattern for several."""

    kind = "goal"

    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    sessions = models.BigIntegerField(default=0)
    conversions = models.BigIntegerField(default=0)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["site", "name"], name="one_goal_per_page")]

    @property
    def rate(self) -> float | None:
        return self.conversions / self.sessions if self.sessions else None


class Table(Analysis):
    """An uploaded CSV table, under its file's name."""

    kind = "table"

    key = models.CharField(max_length=32, default=random_key, editable=False)
    columns = models.JSONField(default=list)
    # Blank stands for the last column.
    outcome = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    @property
    def path(self) -> str:
        return self.site.path("tables", f"{self.key}.csv")
