"""Times whole commands, as a user would run them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("weblogmine")


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure(*words: object) -> Cost:
    """GNU time reports the peak memory; a child of this process would inherit this one's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        command = ["/usr/bin/time", "-f", "%M", "-o", report.name, *map(str, words)]
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(f"{words[0]} failed: {done.stderr}")
        return Cost(seconds, int(report.read()) / 1024)


def weblogmine(*words: object) -> Cost:
    return measure(PROGRAM, *words)


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for inputs, with the product's data in it. DATABASE_URL is honoured, and should name a spare one."""
    with tempfile.TemporaryDirectory(prefix="weblogmine-benchmark-") as folder:
        os.environ["WEBLOGMINE_DATA_DIR"] = f"{folder}/data"
        yield Path(folder)
