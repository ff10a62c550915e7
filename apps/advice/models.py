from datetime import date

from django.db import models
from django.utils import timezone

from apps.mining.models import Run
from apps.sites.models import Site
from weblogmine.engine.advice.change import Change, Share

# With fewer sessions that move between pages, only the plainest detours show.
THIN_SESSIONS = 2000
DAYS_IN_MONTH = 30


class Review(models.Model):
    """What a run's advice was worked out from."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="review")
    session_count = models.PositiveIntegerField()
    moving_sessions = models.PositiveIntegerField()
    # Null for baskets.
    first_day = models.DateField(null=True)
    last_day = models.DateField(null=True)
    days = models.FloatField(default=1)
    has_referrers = models.BooleanField(default=False)
    # The fields of the engine's Prefetch.
    prefetch = models.JSONField(null=True)

    @property
    def is_thin(self) -> bool:
        return self.moving_sessions < THIN_SESSIONS

    @property
    def is_partial(self) -> bool:
        return self.session_count < self.run.session_count

    def monthly(self, amount: float) -> int:
        return round(amount * DAYS_IN_MONTH / self.days)


class Advice(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="advice")
    rank = models.PositiveIntegerField()
    # The same for the same advice in any run.
    key = models.CharField(max_length=16)
    monthly_clicks = models.BigIntegerField()
    # Each page that it is about, between newlines.
    pages = models.TextField()
    # The fields of the engine's Item.
    item = models.JSONField()

    class Meta:
        ordering = ["rank"]
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_advice_per_key")]


class Decision(models.Model):
    """What the owner made of a piece of advice. It outlives runs."""

    class State(models.TextChoices):
        ACCEPTED = "accepted"
        DONE = "done"
        DISMISSED = "dismissed"

    site = models.ForeignKey(Site, models.CASCADE, related_name="decisions")
    key = models.CharField(max_length=16)
    state = models.CharField(max_length=10, choices=State)
    changed = models.DateTimeField(default=timezone.now)
    # The advice as it then stood, without its sample sessions: once acted on, it leaves later runs.
    item = models.JSONField()
    monthly_clicks = models.BigIntegerField()

    done_on: "models.DateField[date | None, date | None]" = models.DateField(null=True)
    # {"before": [count, total], "after": [count, total]}, and a digest of the sessions that gave them.
    outcome = models.JSONField(null=True)
    measured_from = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["-changed"]
        constraints = [models.UniqueConstraint(fields=["site", "key"], name="one_decision_per_key")]

    @property
    def change(self) -> Change | None:
        return self.outcome and Change(Share(*self.outcome["before"]), Share(*self.outcome["after"]))


class LinkMap(models.Model):
    """The site's pages and links, as last uploaded. The rows are in storage."""

    site = models.OneToOneField(Site, models.CASCADE, related_name="link_map")
    names = models.TextField()
    uploaded = models.DateTimeField(default=timezone.now)
    page_count = models.PositiveIntegerField()
    link_count = models.PositiveIntegerField()

    @property
    def path(self) -> str:
        return self.site.path("advice", "link-map.parquet")
