import os
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from apps.sites.database import prepare_database
from weblogmine.engine.errors import InputError


class ProductCommand(BaseCommand):
    """Sets up the database on first use, and turns what the user can mend into one line on stderr."""

    # The checks import every view, which would double the time to start.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip

    def run_from_argv(self, argv: list[str]) -> None:
        super().run_from_argv(argv)
        # All is written and closed. Unloading Polars and Numba would only keep the user waiting.
        sys.stdout.flush()
        os._exit(0)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            prepare_database()
            return super().execute(*args, **options)
        except BrokenPipeError:
            # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            # Jobs survive being killed, so there is no need to wait for their threads.
            os._exit(130)
        except InputError as error:
            raise CommandError(error) from error
        except OperationalError as error:
            raise CommandError(f"The database failed: {' '.join(str(error).split())}") from error
        except OSError as error:
            raise CommandError(f"{error.filename or 'System error'}: {error.strerror or error}") from error
        return None
