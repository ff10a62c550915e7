import os
import sys

from weblogmine.tuning import tune_process


def main() -> None:
    tune_process()
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "weblogmine.settings")
    try:
        execute_from_command_line(["weblogmine", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(f"weblogmine: {error}")
