from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from apps.goals.models import Analysis, Goal, Table
from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.sites.models import Site


@transaction.atomic
def add_goal(site: Site, *, page: str) -> Goal:
    goal, _ = Goal.objects.get_or_create(site=site, name=page)
    analyse(goal)
    return goal


def add_table(site: Site, *, name: str, content: File) -> Table:
    table = Table(site=site, name=name)
    default_storage.save(table.path, content)
    with transaction.atomic():
        table.save()
        analyse(table)
    return table


@transaction.atomic
def analyse(analysis: Analysis, **settings: object) -> None:
    """Store any new settings, and queue the job. The last report stays on show meanwhile."""
    type(analysis).objects.filter(id=analysis.id).update(error="", **settings)
    enqueue(analysis.site, f"explain_{analysis.kind}", group=analysis.group, subject=analysis.name, id=analysis.id)


def delete(analysis: Analysis) -> None:
    with transaction.atomic():
        analysis.site.jobs.filter(group=analysis.group).delete()
        analysis.delete()
    if isinstance(analysis, Table):
        default_storage.delete(analysis.path)


def note_error(job: Job) -> None:
    model = Goal if job.kind == "explain_goal" else Table
    model.objects.filter(id=job.arguments["id"]).update(error=job.error)
