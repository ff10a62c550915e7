from weblogmine.celery import app


@app.task
def tick() -> None:
    pass
