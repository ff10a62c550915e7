from contextlib import AbstractContextManager

from apps.upkeep.management.commands.web import Command as WebCommand
from apps.upkeep.supervisor import supervising


class Command(WebCommand):
    help = "Run the web app, a worker and the scheduler. Ctrl-C stops them all."

    def companions(self) -> AbstractContextManager[None]:
        return supervising("worker", "beat")
