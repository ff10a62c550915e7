from django.apps import AppConfig

from apps.jobs.kinds import JobKind


class MiningConfig(AppConfig):
    name = "apps.mining"
    job_kinds = {"remine": JobKind("Planning the run", "apps.mining.planning.remine", alone=True)}
