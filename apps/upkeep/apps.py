from django.apps import AppConfig

from apps.jobs.kinds import JobKind


class UpkeepConfig(AppConfig):
    name = "apps.upkeep"
    job_kinds = {
        "nightly": JobKind("Nightly upkeep", "apps.upkeep.schedule.nightly", alone=True, essential=False),
        "watch": JobKind("Collecting watched files", "apps.upkeep.watching.collect", alone=True, essential=False),
        "tidy": JobKind("Tidying up", "apps.upkeep.tidying.tidy", alone=True, essential=False),
        "digest": JobKind("Sending the digest", "apps.upkeep.digest.send_digest", essential=False),
    }
