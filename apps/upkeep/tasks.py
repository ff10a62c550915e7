from apps.upkeep import schedule
from weblogmine.celery import app


@app.task
def tick() -> None:
    schedule.tick()
