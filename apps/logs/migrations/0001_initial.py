import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("sites", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LogFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("digest", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
                ("holds_baskets", models.BooleanField(default=False)),
                ("uploaded", models.DateTimeField(default=django.utils.timezone.now)),
                ("original", models.CharField(blank=True, max_length=200)),
                ("packed", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("read", "Read"),
                            ("refused", "Refused"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("read_with", models.CharField(blank=True, max_length=32)),
                ("format", models.CharField(blank=True, max_length=200)),
                ("first_request", models.DateTimeField(null=True)),
                ("last_request", models.DateTimeField(null=True)),
                ("summary", models.JSONField(default=dict)),
                ("lines", models.BigIntegerField(default=0)),
                ("page_views", models.BigIntegerField(default=0)),
                ("skipped", models.JSONField(default=dict)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="sites.site"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Piece",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(max_length=200)),
                ("rows", models.PositiveIntegerField()),
                ("spans", models.JSONField(default=list)),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pieces", to="logs.logfile"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField(null=True)),
                ("digest", models.CharField(max_length=32)),
                ("session_count", models.PositiveIntegerField()),
                ("excluded", models.JSONField(default=dict)),
                ("tally", models.JSONField(default=dict)),
                ("samples", models.JSONField(default=dict)),
                ("survey", models.JSONField(default=dict)),
                ("cut_from", models.CharField(max_length=32)),
                ("cut_with", models.CharField(max_length=32)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="segments", to="sites.site"
                    ),
                ),
            ],
            options={
                "ordering": ["day", "id"],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.BigIntegerField(null=True)),
                ("visitor", models.BigIntegerField()),
                ("reason", models.CharField(blank=True, max_length=40)),
                ("agent", models.TextField(blank=True)),
                ("source", models.TextField(blank=True)),
                ("views", models.PositiveIntegerField()),
                ("pages", models.TextField()),
                ("offsets", models.BinaryField()),
                ("referrers", models.BinaryField()),
                (
                    "file",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="logs.logfile",
                    ),
                ),
                (
                    "segment",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sessions",
                        to="logs.segment",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="logfile",
            constraint=models.UniqueConstraint(fields=("site", "digest", "holds_baskets"), name="one_copy_of_a_file"),
        ),
        migrations.AddConstraint(
            model_name="segment",
            constraint=models.UniqueConstraint(fields=("site", "day"), name="one_segment_a_day"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["segment", "reason"], name="logs_sessio_segment_0afc9b_idx"),
        ),
    ]
