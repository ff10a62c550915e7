from django.apps import AppConfig

from apps.jobs.kinds import JobKind


class DashboardConfig(AppConfig):
    name = "apps.dashboard"
    # Not essential: a page makes for itself whatever the step did not store.
    job_kinds = {"summarise": JobKind("Summing up", "apps.dashboard.summaries.summarise", essential=False, alone=True)}
    run_steps = {"summaries": "summarise"}
