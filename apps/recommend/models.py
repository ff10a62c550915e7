from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from apps.sites.models import Site
from weblogmine.engine.recommend.catalogue import LAYOUT, MODELS


def _count(default: int, least: int, most: int) -> "models.PositiveSmallIntegerField[int, int]":
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveSmallIntegerField(default=default, validators=limits)


class LiveModelQuerySet(models.QuerySet["LiveModel"]):
    def of(self, site: Site) -> "LiveModelQuerySet":
        """The site's model, if this version can read it."""
        return self.filter(site=site, layout=LAYOUT)


class LiveModel(models.Model):
    """The recommender that answers for a site, and the segments found with it."""

    site = models.OneToOneField(Site, models.CASCADE, related_name="live_model")
    name = models.CharField(max_length=20)
    # Names a folder in storage, whose files never change.
    folder = models.CharField(max_length=200)
    layout = models.PositiveSmallIntegerField()
    # A fingerprint of the sessions that it learnt from.
    trained_on = models.CharField(max_length=32)
    trained = models.DateTimeField(default=timezone.now)
    session_count = models.BigIntegerField()
    related_count = models.PositiveIntegerField()
    # How it was chosen: "split", "given", "tested" and "ndcg" by model. Empty if there was too little to test on.
    contest = models.JSONField(default=dict)
    segments = models.JSONField(default=list)

    objects = LiveModelQuerySet.as_manager()

    @property
    def label(self) -> str:
        return MODELS[self.name].label

    @property
    def related_path(self) -> str:
        return f"{self.folder}/related.json"


class Evaluation(models.Model):
    class Ratings(models.TextChoices):
        NONE = "none", "Sessions: viewed or not"
        VIEWS = "views", "Ratings from repeat views"
        TIME = "time", "Ratings from time on page"
        FILE = "file", "Ratings from a CSV file"

    class Split(models.TextChoices):
        FOLDS = "folds", "Random folds"
        DAYS = "days", "Later days"

    site = models.ForeignKey(Site, models.CASCADE, related_name="evaluations")
    created = models.DateTimeField(default=timezone.now)
    ratings = models.CharField(max_length=10, choices=Ratings, default=Ratings.NONE)
    file_name = models.CharField(max_length=255, blank=True)
    file_path = models.CharField(max_length=200, blank=True)
    split = models.CharField(max_length=10, choices=Split, default=Split.FOLDS)
    given = _count(3, 1, 100)
    top = _count(10, 1, 50)
    folds = _count(5, 2, 20)
    repeats = _count(1, 1, 20)

    error = models.TextField(blank=True)
    # The engine's Result for each model, by falling F1. Empty until it has finished.
    results = models.JSONField(default=list)

    class Meta:
        ordering = ["-id"]

    @property
    def group(self) -> str:
        return f"evaluation-{self.id}"

    @property
    def waiting(self) -> bool:
        return not self.results and not self.error

    def rows(self) -> list[dict[str, object]]:
        errors = ("rmse", "mae", "mse") if self.ratings != self.Ratings.NONE else ()
        keys = ("model", "precision", "recall", "f1", "ndcg", *errors)
        return [{key: result[key] for key in keys} for result in self.results]

    def curve_rows(self) -> list[dict[str, object]]:
        return [
            {"model": result["model"], "top": top} | dict(zip(result["curves"], point, strict=True))
            for result in self.results
            for top, point in enumerate(zip(*result["curves"].values(), strict=True), 1)
        ]
