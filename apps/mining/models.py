from django.db import models
from django.utils import timezone

from apps.jobs.models import Job
from apps.sites.models import Site
from weblogmine.engine.patterns.thresholds import AUTOMATIC_LIMITS, LIMITS, Limits, Thresholds, parse_share


class RunQuerySet(models.QuerySet["Run"]):
    def published(self) -> "RunQuerySet":
        return self.filter(finished__isnull=False)

    def current(self) -> "Run | None":
        """The run on show unless the address names another: the latest that is not for a chosen period."""
        return self.published().filter(is_period=False).order_by("-id").first()


class Run(models.Model):
    class Trigger(models.TextChoices):
        UPLOAD = "upload"
        BROWSER = "browser"
        COMMAND = "command"
        SCHEDULE = "schedule"
        API = "api"

    site = models.ForeignKey(Site, models.CASCADE, related_name="runs")
    trigger = models.CharField(max_length=10, choices=Trigger)
    created = models.DateTimeField(default=timezone.now)
    # Setting it publishes the run.
    finished = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    # What the admin should know of the result, such as why it has no rules.
    note = models.TextField(blank=True)

    min_support = models.CharField(max_length=40, blank=True)
    automatic_support = models.BooleanField(default=False)
    # Whether the automatic support had to go up, as it gave too many patterns.
    support_raised = models.BooleanField(default=False)
    min_confidence = models.CharField(max_length=40)
    max_length = models.PositiveSmallIntegerField()
    is_period = models.BooleanField(default=False)
    # Of the generated sample's visits, so never compared with a real run, and removed once there is one.
    is_sample = models.BooleanField(default=False)
    first_day = models.DateField(null=True)
    last_day = models.DateField(null=True)

    # What it pinned, in order: {"digest", "day" (ISO, or null for baskets), "sessions"}.
    segments = models.JSONField(default=list)
    session_count = models.BigIntegerField(default=0)
    part_count = models.PositiveIntegerField(default=0)
    parts_reused = models.PositiveIntegerField(default=0)
    # The keys of every part that it tried, whose cached results are kept while the run is recent.
    part_keys = models.JSONField(default=list)
    itemset_count = models.PositiveIntegerField(default=0)
    rule_count = models.PositiveIntegerField(default=0)
    # Significant and not redundant.
    trusted_rule_count = models.PositiveIntegerField(default=0)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    @property
    def digests(self) -> list[str]:
        return [segment["digest"] for segment in self.segments]

    @property
    def thresholds(self) -> Thresholds:
        """Known once the run is planned."""
        return Thresholds(parse_share(self.min_support), parse_share(self.min_confidence), self.max_length)

    @property
    def limits(self) -> Limits:
        return AUTOMATIC_LIMITS if self.automatic_support else LIMITS

    @property
    def group(self) -> str:
        return f"run-{self.id}"

    def failed_steps(self) -> list[Job]:
        """A run is published without a step that is not essential, such as its advice."""
        return list(self.site.jobs.filter(group=self.group, state=Job.State.FAILED))

    def path(self, name: str) -> str:
        """A name in storage that is deleted with the run."""
        return self.site.path("runs", str(self.id), name)


class Rule(models.Model):
    """A rule that is not redundant. Those that are, often nine in ten, are only in the run's file of rules."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="rules")
    # Page names, sorted, each followed and the first preceded by a newline: "\n/a\n" finds one page exactly.
    antecedent = models.TextField()
    consequent = models.TextField()
    length = models.PositiveSmallIntegerField()
    count = models.BigIntegerField()
    antecedent_count = models.BigIntegerField()
    consequent_count = models.BigIntegerField()
    significant = models.BooleanField()

    # The other measures follow from the counts. The run's file of rules has them all.
    support = models.FloatField()
    confidence = models.FloatField()
    lift = models.FloatField()
    adjusted_lift = models.FloatField(null=True)
    p_value = models.FloatField()

    @property
    def antecedent_pages(self) -> list[str]:
        return self.antecedent.split("\n")[1:-1]

    @property
    def consequent_pages(self) -> list[str]:
        return self.consequent.split("\n")[1:-1]


class Comparison(models.Model):
    """The rules that changed between two runs. Once it is ready, `changes_frame` reads them."""

    before = models.ForeignKey(Run, models.CASCADE, related_name="+")
    after = models.ForeignKey(Run, models.CASCADE, related_name="comparisons")
    # Made by the later run itself, against the one that was on show.
    automatic = models.BooleanField(default=False)
    ready = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    change_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["after", "before"], name="one_comparison_of_two_runs")]

    @property
    def path(self) -> str:
        return self.after.path(f"changes-since-{self.before_id}.parquet")
