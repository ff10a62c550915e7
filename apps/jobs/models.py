from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone

from apps.jobs.kinds import JobKind, job_kinds
from apps.sites.models import Site


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])

    def ready(self) -> "JobQuerySet":
        """Queued, with every earlier stage of its group finished and nothing running that it must avoid."""
        stage = OuterRef("stage")
        group = Job.objects.filter(site=OuterRef("site"), group=OuterRef("group"))
        return self.filter(
            ~Exists(group.unfinished().filter(stage__lt=stage, needed_by__lte=stage)),
            ~Exists(group.filter(state=Job.State.RUNNING, alone=True)) | models.Q(alone=False),
            state=Job.State.QUEUED,
        ).order_by("-stage", "id")


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    site = models.ForeignKey(Site, models.CASCADE, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)
    subject = models.TextField(blank=True)
    group = models.CharField(max_length=60)
    stage = models.PositiveSmallIntegerField(default=0)
    # Stages before this one need not wait for it.
    needed_by = models.PositiveSmallIntegerField(default=0)
    alone = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # Only the holder of the latest attempt may write.
    attempt = models.PositiveIntegerField(default=0)
    interruptions = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    stopped_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    created = models.DateTimeField(default=timezone.now)
    sent = models.DateTimeField(null=True)
    started = models.DateTimeField(null=True)
    heartbeat = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["site", "group", "state", "stage"]), models.Index(fields=["state"])]

    def __str__(self) -> str:
        return f"{self.label} {self.subject}".strip()

    @property
    def definition(self) -> JobKind:
        return job_kinds()[self.kind]

    @property
    def label(self) -> str:
        return self.definition.label

    @property
    def seconds(self) -> float | None:
        return (self.finished - self.started).total_seconds() if self.started and self.finished else None


class Pulse(models.Model):
    """One row: when the scheduler last got a worker to sweep."""

    seen = models.DateTimeField()
