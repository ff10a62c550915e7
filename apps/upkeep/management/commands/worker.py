from apps.upkeep.celery_command import CeleryCommand


class Command(CeleryCommand):
    help = "Run a Celery worker. Any number may run at once."
    celery_arguments = ("worker", "--without-gossip", "--without-mingle", "--without-heartbeat")
