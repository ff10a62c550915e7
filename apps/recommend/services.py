"""Starting the work that the browser, the command and the schedule share."""

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.recommend.apps import TRAINING_GROUP
from apps.recommend.models import Evaluation
from apps.sites.models import Site, random_key

KEPT_EVALUATIONS = 20


def request_training(site: Site) -> Job:
    return enqueue(site, "train", group=TRAINING_GROUP)


def start_evaluation(evaluation: Evaluation, upload: File | None = None) -> None:
    site = evaluation.site
    if upload is not None:
        evaluation.file_name = (upload.name or "")[-255:]
        evaluation.file_path = default_storage.save(site.path("ratings", f"{random_key()}.csv"), upload)
    with transaction.atomic():
        evaluation.save()
        enqueue(site, "evaluate", group=evaluation.group, evaluation_id=evaluation.id)
    for old in site.evaluations.all()[KEPT_EVALUATIONS:]:
        delete_evaluation(old)


def delete_evaluation(evaluation: Evaluation) -> None:
    site = evaluation.site
    with transaction.atomic():
        site.jobs.filter(group=evaluation.group).delete()
        evaluation.delete()
    if evaluation.file_path and not site.evaluations.filter(file_path=evaluation.file_path).exists():
        default_storage.delete(evaluation.file_path)


def note_error(job: Job) -> None:
    Evaluation.objects.filter(id=job.arguments["evaluation_id"]).update(error=job.error)
