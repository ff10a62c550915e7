from django.apps import AppConfig

from apps.jobs.kinds import JobKind

_ON_ERROR = "apps.goals.services.note_error"


class GoalsConfig(AppConfig):
    name = "apps.goals"
    job_kinds = {
        "refresh_goals": JobKind("Refreshing goals", "apps.goals.jobs.refresh_goals"),
        "explain_goal": JobKind("Explaining goals", "apps.goals.jobs.analyse_goal", on_error=_ON_ERROR, alone=True),
        "explain_table": JobKind("Explaining tables", "apps.goals.jobs.analyse_table", on_error=_ON_ERROR, alone=True),
    }
    after_run = {"goals": "refresh_goals"}
