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
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "trigger",
                    models.CharField(
                        choices=[
                            ("upload", "Upload"),
                            ("browser", "Browser"),
                            ("command", "Command"),
                            ("schedule", "Schedule"),
                            ("api", "Api"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                ("note", models.TextField(blank=True)),
                ("min_support", models.CharField(blank=True, max_length=40)),
                ("automatic_support", models.BooleanField(default=False)),
                ("min_confidence", models.CharField(max_length=40)),
                ("max_length", models.PositiveSmallIntegerField()),
                ("is_period", models.BooleanField(default=False)),
                ("first_day", models.DateField(null=True)),
                ("last_day", models.DateField(null=True)),
                ("segments", models.JSONField(default=list)),
                ("session_count", models.BigIntegerField(default=0)),
                ("part_count", models.PositiveIntegerField(default=0)),
                ("parts_reused", models.PositiveIntegerField(default=0)),
                ("itemset_count", models.PositiveIntegerField(default=0)),
                ("rule_count", models.PositiveIntegerField(default=0)),
                ("trusted_rule_count", models.PositiveIntegerField(default=0)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="sites.site"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("antecedent", models.TextField()),
                ("consequent", models.TextField()),
                ("length", models.PositiveSmallIntegerField()),
                ("count", models.BigIntegerField()),
                ("antecedent_count", models.BigIntegerField()),
                ("consequent_count", models.BigIntegerField()),
                ("significant", models.BooleanField()),
                ("redundant", models.BooleanField()),
                ("support", models.FloatField(null=True)),
                ("confidence", models.FloatField(null=True)),
                ("lift", models.FloatField(null=True)),
                ("adjusted_lift", models.FloatField(null=True)),
                ("p_value", models.FloatField(null=True)),
                ("leverage", models.FloatField(null=True)),
                ("phi", models.FloatField(null=True)),
                ("odds_ratio", models.FloatField(null=True)),
                ("conviction", models.FloatField(null=True)),
                ("cosine", models.FloatField(null=True)),
                ("added_value", models.FloatField(null=True)),
                ("jaccard", models.FloatField(null=True)),
                ("fisher_p", models.FloatField(null=True)),
                ("implication_index", models.FloatField(null=True)),
                ("intensity", models.FloatField(null=True)),
                ("normal_intensity", models.FloatField(null=True)),
                ("inclusion", models.FloatField(null=True)),
                ("entropic_intensity", models.FloatField(null=True)),
                ("cohesion", models.FloatField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rules", to="mining.run"
                    ),
                ),
            ],
        ),
    ]
