import os
import sys

from weblogmine.tuning import tune_process

USAGE = """usage: weblogmine COMMAND [--help]

  serve                       run the web app, a worker and the scheduler
  web, worker, beat           run one of those three
  ingest SITE FILE...         add logs to a site
  mine SITE                   mine its rules and advice
  export SITE TABLE           print files, sessions, itemsets, rules or advice
  evaluate SITE               compare the recommenders
  backup FILE, restore FILE   save or load everything
  health                      check the database, the workers and the disk
  resetlink USERNAME          print a link that sets a new password
  deleteaccount USERNAME      delete an account

Django's own commands work too: `weblogmine help --commands` lists them."""


def main() -> None:
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(USAGE)
        case ["version" | "--version"]:
            from importlib.metadata import version

            print(f"weblogmine {version('weblogmine')}")
        case _:
            _run_command()


def _run_command() -> None:
    tune_process()
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "weblogmine.settings")
    try:
        execute_from_command_line(["weblogmine", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(f"weblogmine: {error}")
