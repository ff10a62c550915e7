"""The job that compares the recommenders."""

from dataclasses import asdict
from functools import partial
from io import BytesIO
from typing import Literal, cast

from apps.jobs.lease import finishing, report_progress
from apps.jobs.models import Job
from apps.recommend.models import Evaluation
from apps.recommend.sessions import latest_digests, latest_visits
from apps.sites.storage import read_bytes
from weblogmine.engine.errors import InputError
from weblogmine.engine.recommend.dataset import Dataset, Ratings, from_ratings, from_visits, read_ratings
from weblogmine.engine.recommend.evaluation import Protocol, evaluate


def run_evaluation(job: Job, evaluation_id: int) -> None:
    row = job.site.evaluations.filter(id=evaluation_id)
    if (evaluation := row.first()) is None:
        return
    protocol = Protocol(
        split=cast(Literal["folds", "days"], evaluation.split),
        given=evaluation.given,
        top=evaluation.top,
        folds=evaluation.folds,
        repeats=evaluation.repeats,
        time_zone=job.site.time_zone,
    )
    data = _uploaded(evaluation) if evaluation.file_path else _sessions(evaluation, protocol.max_sessions)
    results = evaluate(data, protocol, progress=partial(report_progress, job))
    with finishing(job):
        row.update(results=[asdict(result) for result in sorted(results, key=lambda result: -result.f1)])


def _uploaded(evaluation: Evaluation) -> Dataset:
    try:
        return from_ratings(read_ratings(BytesIO(read_bytes(evaluation.file_path))))
    except InputError as error:
        raise InputError(f"{evaluation.file_name}: {error}") from error


def _sessions(evaluation: Evaluation, most: int) -> Dataset:
    site = evaluation.site
    if not (digests := latest_digests(site, most)):
        raise InputError(f"{site.name} has no sessions yet. Add a log or a file of baskets first.")
    return from_visits(latest_visits(site, digests, most), cast(Ratings, evaluation.ratings))
