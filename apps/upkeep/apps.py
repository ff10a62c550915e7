from django.apps import AppConfig

from apps.jobs.kinds import JobKind


class UpkeepConfig(AppConfig):
    name = "apps.upkeep"
    job_kinds = {
        "tidy": JobKind("Tidying up", "apps.upkeep.tidying.tidy", alone=True, essential=False),
    }
