import os
import warnings
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from django.db import connection

from apps.jobs.broker import prepare_broker
from apps.sites.command import ProductCommand
from apps.upkeep.supervisor import end_with_supervisor
from weblogmine.celery import app


class CeleryCommand(ProductCommand):
    celery_arguments: tuple[str, ...] = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *, supervised: bool, **options: Any) -> None:
        if supervised:
            end_with_supervisor()
        prepare_broker()
        connection.close()
        # Django's checks import every view, and a Polars query run before the fork would hang the children.
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # Its warning about root names an option that these commands lack; the web app's greeting says it instead.
        warnings.simplefilter("ignore", SecurityWarning)
        app.start(["--quiet", *self.celery_arguments, "--loglevel=WARNING"])
