from django.apps import AppConfig

from apps.jobs.kinds import JobKind


class AdviceConfig(AppConfig):
    name = "apps.advice"
    job_kinds = {
        # A run's rules are worth showing even without its advice.
        "advise": JobKind("Working out advice", "apps.advice.reviewing.review_run", essential=False, alone=True),
        "follow_up": JobKind("Measuring changes", "apps.advice.following.follow_up", essential=False),
    }
    run_steps = {"advice": "advise"}
    exports = {"advice": "apps.advice.exports.advice_rows"}
