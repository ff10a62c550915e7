from django.conf import settings
from django.db import models
from django.utils import timezone

from apps.sites.models import Site


class Token(models.Model):
    class Scope(models.TextChoices):
        WRITE = "write"
        READ = "read"
        # Public: it sits in the site's own pages.
        SUGGEST = "suggest"

    site = models.ForeignKey(Site, models.CASCADE, related_name="tokens")
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=10, choices=Scope)
    digest = models.CharField(max_length=64, unique=True)
    # Its last few characters, to tell which token a script holds.
    ending = models.CharField(max_length=4)
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
