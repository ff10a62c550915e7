from django.conf import settings
from django.db import models
from django.utils import timezone

from apps.accounts.credentials import new_secret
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


class Invitation(models.Model):
    """Whoever opens its link first may join the site."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="invitations")
    inviter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Membership.Role)
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    class Meta:
        ordering = ["id"]


class FirstStart(models.Model):
    """The one row that holds the link to create the admin. Deleting it is what uses the link up."""

    secret = models.CharField(max_length=64, default=new_secret)


class Token(models.Model):
    class Scope(models.TextChoices):
        WRITE = "write"
        READ = "read"
        # Public: it sits in the site's own pages.
        SUGGEST = "suggest"

    site = models.ForeignKey(Site, models.CASCADE, related_name="tokens")
    # A suggest token outlives its maker's account.
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=10, choices=Scope)
    digest = models.CharField(max_length=64, unique=True)
    # Its last few characters, to tell which token a script holds.
    ending = models.CharField(max_length=4)
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
