"""How time and memory grow: ten times the lines, as many files and as one, and a great many tiny files."""

import argparse
import shutil
from itertools import islice
from pathlib import Path

from benchmarks.goaccess import ingest_and_mine
from benchmarks.harness import scratch, weblogmine
from benchmarks.inputs import write_days


def joined(files: list[Path], target: Path) -> Path:
    with target.open("wb") as whole:
        for file in files:
            with file.open("rb") as part:
                shutil.copyfileobj(part, whole)
            file.unlink()
    return target


def tiny_files(source: Path, folder: Path, count: int) -> list[Path]:
    folder.mkdir()
    with source.open("rb") as lines:
        for number in range(count):
            (folder / f"{number:05}.log").write_bytes(b"".join(islice(lines, 50)))
    return sorted(folder.iterdir())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=2_000_000)
    parser.add_argument("--tiny-files", type=int, default=5000)
    options = parser.parse_args()
    with scratch() as folder:
        week = write_days(folder / "week", lines=options.lines, days=7)
        tiny = tiny_files(week[0], folder / "tiny", options.tiny_files)
        ingest_and_mine("warm-up", week[:1])
        print(f"50 lines, ingest alone: {weblogmine('ingest', 'small', tiny[0])}")
        base = ingest_and_mine("week", week)
        print(f"{options.lines:,} lines in 7 files: {base}")
        print(f"{len(tiny):,} files of 50 lines: {ingest_and_mine('tiny', tiny)}", flush=True)
        days = write_days(folder / "days", lines=10 * options.lines, days=70)
        many = ingest_and_mine("many", days)
        print(f"Ten times the lines in 70 files: {many}, {many.seconds / base.seconds:.1f}x the time", flush=True)
        one = ingest_and_mine("one", [joined(days, folder / "all.log")])
        print(f"The same as one file: {one}, {one.seconds / base.seconds:.1f}x the time")


if __name__ == "__main__":
    main()
