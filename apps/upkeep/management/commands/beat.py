from apps.upkeep.celery_command import CeleryCommand


class Command(CeleryCommand):
    help = "Run the scheduler, which starts nightly runs and recovers abandoned jobs."
    celery_arguments = ("beat",)
