import datetime

import django.core.validators
import django.utils.timezone
from django.db import migrations, models

import apps.sites.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("slug", models.CharField(max_length=100, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "folder",
                    models.CharField(default=apps.sites.models.random_key, editable=False, max_length=32, unique=True),
                ),
                ("visitor_key", models.CharField(default=apps.sites.models.random_key, editable=False, max_length=32)),
                ("holds_baskets", models.BooleanField(default=False)),
                ("server_format", models.TextField(blank=True)),
                ("session_cookie", models.CharField(blank=True, max_length=100)),
                ("page_parameters", models.JSONField(blank=True, default=list)),
                ("page_groups", models.JSONField(blank=True, default=list)),
                ("excluded_pages", models.JSONField(blank=True, default=list)),
                ("included_pages", models.JSONField(blank=True, default=list)),
                ("always_people", models.JSONField(blank=True, default=list)),
                ("always_robots", models.JSONField(blank=True, default=list)),
                ("staff", models.JSONField(blank=True, default=list)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                (
                    "heuristic",
                    models.CharField(
                        choices=[("gap", "Gap"), ("duration", "Duration"), ("referrer", "Referrer")],
                        default="gap",
                        max_length=10,
                    ),
                ),
                (
                    "timeout_minutes",
                    models.PositiveIntegerField(
                        default=30,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(240),
                        ],
                    ),
                ),
                ("hosts", models.JSONField(blank=True, default=list)),
                ("assets_logged", models.BooleanField(blank=True, null=True)),
                ("agents_logged", models.BooleanField(blank=True, null=True)),
                ("referrers_logged", models.BooleanField(blank=True, null=True)),
                ("unmarked_prefetches", models.BooleanField(blank=True, null=True)),
                ("guesses", models.JSONField(default=dict, editable=False)),
                ("min_support", models.CharField(blank=True, max_length=40)),
                ("min_confidence", models.CharField(default="0.2", max_length=40)),
                ("max_length", models.PositiveSmallIntegerField(default=4)),
                (
                    "window_days",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                (
                    "schedule",
                    models.CharField(
                        choices=[("nightly", "Nightly"), ("weekly", "Weekly"), ("never", "Never")],
                        default="nightly",
                        max_length=10,
                    ),
                ),
                ("schedule_time", models.TimeField(default=datetime.time(3, 0))),
                ("last_scheduled", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("watch_pattern", models.CharField(blank=True, max_length=500)),
                (
                    "keep_originals_days",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                (
                    "keep_sessions_days",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                (
                    "keep_runs",
                    models.PositiveIntegerField(default=60, validators=[django.core.validators.MinValueValidator(2)]),
                ),
            ],
            options={
                "ordering": ["name", "id"],
            },
        ),
    ]
