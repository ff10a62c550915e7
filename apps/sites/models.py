import secrets
from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.sessions.settings import MAX_TIMEOUT_MINUTES, SessionSettings


def random_key() -> str:
    return secrets.token_hex(16)


def _text_list() -> models.JSONField:
    return models.JSONField(default=list, blank=True)


def _optional_days() -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(36500)]
    )


class Site(models.Model):
    class Heuristic(models.TextChoices):
        GAP = "gap"
        DURATION = "duration"
        REFERRER = "referrer"

    class Schedule(models.TextChoices):
        NIGHTLY = "nightly"
        WEEKLY = "weekly"
        NEVER = "never"

    name = models.CharField(max_length=200)
    slug = models.CharField(max_length=100, unique=True)
    created = models.DateTimeField(default=timezone.now)
    folder = models.CharField(max_length=32, default=random_key, unique=True, editable=False)
    visitor_key = models.CharField(max_length=32, default=random_key, editable=False)
    holds_baskets = models.BooleanField(default=False)

    # Reading files
    server_format = models.TextField(blank=True)
    session_cookie = models.CharField(max_length=100, blank=True)
    page_parameters = _text_list()
    page_groups = _text_list()
    excluded_pages = _text_list()
    included_pages = _text_list()
    always_people = _text_list()
    always_robots = _text_list()
    staff = _text_list()

    # Cutting sessions. An empty `hosts` or a null flag defers to `guesses`.
    time_zone = models.CharField(max_length=64, default="UTC")
    heuristic = models.CharField(max_length=10, choices=Heuristic, default=Heuristic.GAP)
    timeout_minutes = models.PositiveIntegerField(
        default=30, validators=[MinValueValidator(1), MaxValueValidator(MAX_TIMEOUT_MINUTES)]
    )
    hosts = _text_list()
    assets_logged = models.BooleanField(null=True, blank=True)
    agents_logged = models.BooleanField(null=True, blank=True)
    referrers_logged = models.BooleanField(null=True, blank=True)
    unmarked_prefetches = models.BooleanField(null=True, blank=True)
    guesses = models.JSONField(default=dict, editable=False)

    # Mining. Thresholds are text, to stay exact; a blank support is chosen automatically.
    min_support = models.CharField(max_length=40, blank=True)
    min_confidence = models.CharField(max_length=40, default="0.2")
    max_length = models.PositiveSmallIntegerField(default=4)
    window_days = _optional_days()

    # Running unattended
    schedule = models.CharField(max_length=10, choices=Schedule, default=Schedule.NIGHTLY)
    schedule_time = models.TimeField(default=time(3))
    last_scheduled = models.DateTimeField(default=timezone.now, editable=False)
    watch_pattern = models.CharField(max_length=500, blank=True)
    keep_originals_days = _optional_days()
    keep_sessions_days = _optional_days()
    keep_runs = models.PositiveIntegerField(default=60, validators=[MinValueValidator(2)])

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    def oldest_kept_day(self) -> date:
        return self.today() - timedelta(self.keep_sessions_days) if self.keep_sessions_days else date.min

    def path(self, *parts: str) -> str:
        """A name in storage. Everything under it goes when the site is deleted."""
        return "/".join((self.folder, *parts))

    def cleaning_settings(self) -> CleaningSettings:
        return CleaningSettings(
            visitor_key=bytes.fromhex(self.visitor_key),
            session_cookie=self.session_cookie,
            page_parameters=tuple(self.page_parameters),
            page_groups=tuple(self.page_groups),
            excluded_pages=tuple(self.excluded_pages),
            included_pages=tuple(self.included_pages),
            always_people=tuple(self.always_people),
            always_robots=tuple(self.always_robots),
            staff=tuple(self.staff),
        )

    def session_settings(self) -> SessionSettings:
        return SessionSettings(
            heuristic=self.heuristic,  # type: ignore[arg-type]
            timeout_minutes=self.timeout_minutes,
            time_zone=self.time_zone,
            hosts=tuple(self.hosts or self.guesses.get("hosts", ())),
            assets_logged=self._set_or_guessed("assets_logged"),
            agents_logged=self._set_or_guessed("agents_logged"),
            referrers_logged=self._set_or_guessed("referrers_logged"),
            unmarked_prefetches=self._set_or_guessed("unmarked_prefetches"),
            spam_sources=tuple(host for host in self.guesses.get("spam_sources", ()) if host not in self.always_people),
        )

    def _set_or_guessed(self, name: str) -> bool:
        chosen = getattr(self, name)
        return self.guesses.get(name, False) if chosen is None else chosen
