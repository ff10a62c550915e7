from django.apps import AppConfig

from apps.jobs.kinds import JobKind

TRAINING_GROUP = "recommend"


class RecommendConfig(AppConfig):
    name = "apps.recommend"
    job_kinds = {
        "train": JobKind("Training recommendations", "apps.recommend.training.train", alone=True),
        "evaluate": JobKind(
            "Comparing recommenders",
            "apps.recommend.evaluating.run_evaluation",
            on_error="apps.recommend.services.note_error",
        ),
    }
    after_run = {TRAINING_GROUP: "train"}
