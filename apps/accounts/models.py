from django.conf import settings
from django.db import models

from apps.sites.models import Site


class Membership(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner"
        VIEWER = "viewer"

    site = models.ForeignKey(Site, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    wants_digest = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "user"], name="one_membership")]
