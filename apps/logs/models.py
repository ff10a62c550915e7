import struct
from datetime import UTC, datetime

from django.db import models
from django.utils import timezone

from apps.sites.models import Site


class LogFile(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        READ = "read"
        # Its content is at fault.
        REFUSED = "refused"
        # Something else was; its job can be retried.
        FAILED = "failed"

    site = models.ForeignKey(Site, models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64)
    size = models.BigIntegerField()
    holds_baskets = models.BooleanField(default=False)
    uploaded = models.DateTimeField(default=timezone.now)
    # Its name in storage; blank once retention has removed it.
    original = models.CharField(max_length=200, blank=True)
    # Whether it arrived plain, and was compressed here.
    packed = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    error = models.TextField(blank=True)
    # A fingerprint of the settings that it was last read with.
    read_with = models.CharField(max_length=32, blank=True)
    format = models.CharField(max_length=200, blank=True)
    first_request = models.DateTimeField(null=True)
    last_request = models.DateTimeField(null=True)
    # What reading alone found: the engine's FileSummary.
    summary = models.JSONField(default=dict)

    # Once sessions are cut, lines = page_views + the sum of skipped. For baskets, a page view is a basket.
    lines = models.BigIntegerField(default=0)
    page_views = models.BigIntegerField(default=0)
    skipped = models.JSONField(default=dict)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["site", "digest", "holds_baskets"], name="one_copy_of_a_file")]

    def __str__(self) -> str:
        return self.name


class Piece(models.Model):
    """A bounded Parquet file of one log's parsed requests, or of its baskets."""

    file = models.ForeignKey(LogFile, models.CASCADE, related_name="pieces")
    path = models.CharField(max_length=200)
    rows = models.PositiveIntegerField()
    # [first second, last second, rows] for each UTC day that it touches.
    spans = models.JSONField(default=list)


class Segment(models.Model):
    """The sessions that start on one day in the site's time zone, or the baskets of one file."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="segments")
    day = models.DateField(null=True)
    # Names its immutable Parquet file of people's sessions.
    digest = models.CharField(max_length=32)
    session_count = models.PositiveIntegerField()
    # Reason -> sessions.
    excluded = models.JSONField(default=dict)
    # File id -> reason, or "page_views" -> lines.
    tally = models.JSONField(default=dict)
    # File id -> reason -> a few of those lines, masked.
    samples = models.JSONField(default=dict)
    # What the day says towards the site's guesses.
    survey = models.JSONField(default=dict)
    # Fingerprints of the pieces and the settings that it was cut from. While both hold, it is current.
    cut_from = models.CharField(max_length=32)
    cut_with = models.CharField(max_length=32)

    class Meta:
        ordering = ["day", "id"]
        constraints = [models.UniqueConstraint(fields=["site", "day"], name="one_segment_a_day")]


class Session(models.Model):
    # PostgreSQL would take longer to check the key, row by row, than to load the rows.
    segment = models.ForeignKey(Segment, models.CASCADE, related_name="sessions", db_constraint=False, db_index=False)
    # Where it starts. Between a file's deletion and the next cut, that file may be gone.
    file = models.ForeignKey(LogFile, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    start = models.BigIntegerField(null=True)
    visitor = models.BigIntegerField()
    # Why it was excluded; blank for a person.
    reason = models.CharField(max_length=40, blank=True)
    # Kept for excluded sessions only, so that they can be judged.
    agent = models.TextField(blank=True)
    source = models.TextField(blank=True)
    views = models.PositiveIntegerField()
    # One entry a step: names a line each; int32 seconds since the start; int64 page keys. Little-endian.
    pages = models.TextField()
    offsets = models.BinaryField()
    referrers = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["segment", "reason"])]

    @property
    def started(self) -> datetime | None:
        return None if self.start is None else datetime.fromtimestamp(self.start, UTC)

    @property
    def steps(self) -> list[tuple[str, int]]:
        """Each page, with the seconds since the start."""
        offsets = [offset for (offset,) in struct.iter_unpack("<i", self.offsets)]
        return list(zip(self.pages.split("\n"), offsets, strict=False))
