"""Keeps other weblogmine commands running for as long as this process does."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

logger = logging.getLogger(__name__)

RESTART_PAUSE_SECONDS = 3


@contextmanager
def supervising(*commands: str) -> Iterator[None]:
    stop = threading.Event()
    keepers = [threading.Thread(target=_keep_running, args=(command, stop)) for command in commands]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()


def _keep_running(command: str, stop: threading.Event) -> None:
    while not stop.is_set():
        words = [sys.executable, "-P", "-m", "weblogmine", command, "--supervised"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, start_new_session=True) as child:
            while child.poll() is None and not stop.wait(0.5):
                pass
            # Jobs survive being killed, so nothing is gained by waiting for them.
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        if not stop.wait(RESTART_PAUSE_SECONDS):
            logger.warning("The %s stopped with status %s; starting it again.", command, child.returncode)


def end_with_supervisor() -> None:
    """Called in the child: its standard input closes even if the supervisor is killed outright."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
