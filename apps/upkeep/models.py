from django.db import models

from apps.logs.models import LogFile
from apps.sites.models import Site


class WatchedFile(models.Model):
    """One state of one file in the watched folder. It outlives its LogFile, so that a deletion is not undone."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="watched_files")
    # These survive the renaming that rotation does.
    inode = models.CharField(max_length=40)
    stamp = models.CharField(max_length=60)
    # Of the unpacked content: digests of its first line and of the whole, and its size.
    head = models.CharField(max_length=64)
    digest = models.CharField(max_length=64)
    size = models.BigIntegerField()
    # Set only if watching added the file, and so may replace it with one that continues it.
    file = models.ForeignKey(LogFile, models.SET_NULL, null=True, related_name="+")
    continued_by = models.ForeignKey(LogFile, models.SET_NULL, null=True, related_name="+")


class DigestState(models.Model):
    site = models.OneToOneField(Site, models.CASCADE, related_name="digest_state")
    # Set by the nightly job; the digest goes once the night's work has ended.
    due = models.BooleanField(default=False)
    # How far the last digest reported.
    sent = models.DateTimeField(null=True)
    # Advice key -> the last day (ISO) on which a digest found it listed.
    told = models.JSONField(default=dict)
