from dataclasses import asdict
from difflib import get_close_matches

from django.core.files.storage import default_storage
from django.utils import timezone

from apps.goals.models import Goal, Table
from apps.goals.services import analyse
from apps.jobs.lease import finishing, holding
from apps.jobs.models import Job
from apps.logs.segments import load_visits
from weblogmine.engine.explain.goals import explain_goal
from weblogmine.engine.explain.outcomes import explain_column
from weblogmine.engine.tables import read_table

MAX_NAMES_TO_COMPARE = 20_000


def refresh_goals(job: Job, run_id: int) -> None:
    with finishing(job):
        for goal in job.site.goals.exclude(run_id=run_id):
            analyse(goal)


def analyse_goal(job: Job, id: int) -> None:
    goal, run = job.site.goals.filter(id=id).first(), job.site.runs.current()
    if goal is None or run is None:
        return
    visits = load_visits(job.site, run.digests)
    found = explain_goal(
        visits, goal.name, time_zone=job.site.time_zone, ignored=goal.ignored, dominance=goal.dominance_share
    )
    others = [] if found.conversions else visits.names.head(MAX_NAMES_TO_COMPARE).to_list()
    with finishing(job):
        Goal.objects.filter(id=id).update(
            report=asdict(found) | {"similar": get_close_matches(goal.name, others, n=5)},
            computed=timezone.now(),
            error="",
            run=job.site.runs.filter(id=run.id).first(),  # it may have been tidied away since
            sessions=found.sessions,
            conversions=found.conversions,
        )


def analyse_table(job: Job, id: int) -> None:
    row = Table.objects.filter(id=id)
    if (table := row.first()) is None:
        return
    with default_storage.open(table.path) as stream:
        frame = read_table(stream)
    outcome = table.outcome or frame.columns[-1]
    # Stored first: if this outcome will not do, the page can offer the others.
    with holding(job):
        row.update(columns=frame.columns)
        row.filter(outcome="").update(outcome=outcome)
    found = explain_column(frame, outcome, ignored=table.ignored, dominance=table.dominance_share)
    with finishing(job):
        row.update(report=asdict(found) | {"outcome": outcome}, computed=timezone.now(), error="")
