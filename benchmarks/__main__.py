"""Runs the speed benchmarks in turn. With DATABASE_URL and REDIS_URL set, they use those."""

import argparse
import subprocess
import sys

BENCHMARKS = (
    "goaccess --awkward",
    "formats",
    "incremental",
    "incremental --days 366 --lines-a-day 100000",
    "workers",
    "scale",
    "interfaces",
    "pages",
    "advice --cost",
    "recommend scale",
    "goals scale",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transactions", nargs="*", help="files of transactions, to race the mining kernel on")
    files = parser.parse_args().transactions
    commands = [benchmark.split() for benchmark in BENCHMARKS] + [["mining", *files]] * bool(files)
    failed = []
    for name, *words in commands:
        print(f"\n## {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *words], check=False).returncode:
            failed.append(name)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
