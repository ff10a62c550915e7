import signal
from argparse import ArgumentParser
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import Any

from django.conf import settings

from apps.accounts.links import adopt_port
from apps.jobs.broker import prepare_broker
from apps.sites.command import ProductCommand
from apps.upkeep.webserver import greeting, open_server


class Command(ProductCommand):
    help = "Run the web app alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 picks a free one")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; default loopback")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        prepare_broker()
        server = open_server(host, port)
        adopt_port(getattr(server, "effective_port", port))
        _stop_on_signals()
        with self.companions():
            # Or the first page would wait while every view is imported.
            import_module(settings.ROOT_URLCONF)
            self.stdout.write(greeting(host))
            self.stdout.flush()
            server.run()

    def companions(self) -> AbstractContextManager[None]:
        return nullcontext()


def _stop_on_signals() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Under nohup, logging out must not stop it.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
