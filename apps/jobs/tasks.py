from apps.jobs import sweeper
from apps.jobs.broker import forget_delivered_messages
from apps.jobs.runner import run_job
from weblogmine.celery import app


@app.task
def run(job_id: int) -> None:
    run_job(job_id)


@app.task
def sweep() -> None:
    sweeper.sweep()
    forget_delivered_messages()
