"""`ingest` and `mine`, logs to advice, beside GoAccess reporting on the same files."""

import argparse
import gzip
import shutil
from pathlib import Path
from statistics import median_low

from benchmarks.harness import Cost, measure, scratch, weblogmine
from benchmarks.inputs import scatter_clients, write_days


def ingest_and_mine(site: str, files: list[Path]) -> Cost:
    return weblogmine("ingest", site, *files) + weblogmine("mine", site)


def compare(label: str, files: list[Path], repeats: int) -> None:
    ours, theirs = [], []
    report = files[0].parent.with_suffix(".html")
    for repeat in range(repeats):
        ours.append(ingest_and_mine(f"{label} {repeat}", files))
        # GoAccess reads compressed files only through a pipe.
        source = 'zcat "$@" | goaccess -' if files[0].suffix == ".gz" else 'goaccess "$@"'
        theirs.append(measure("sh", "-c", f"{source} --log-format=COMBINED --no-progress -o {report}", "sh", *files))
    product, peer = median_low(ours), median_low(theirs)
    print(f"| {label} | {product} | {peer} | {peer.seconds / product.seconds:.1f}x |", flush=True)


def _gzipped(files: list[Path], folder: Path) -> list[Path]:
    folder.mkdir()
    for file in files:
        with file.open("rb") as plain, gzip.open(folder / f"{file.name}.gz", "wb", compresslevel=6) as packed:
            shutil.copyfileobj(plain, packed)
    return sorted(folder.iterdir())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--awkward", action="store_true", help="also gzip, many pages, and many clients")
    options = parser.parse_args()
    with scratch() as folder:
        files = write_days(folder / "plain", lines=options.lines, days=7)
        # Creates the database and compiles the kernels, which happens once after installing.
        ingest_and_mine("warm-up", write_days(folder / "warm-up", lines=50_000, days=2))
        print("| Input | weblogmine | GoAccess | Ratio |\n|---|---|---|---|")
        compare("7 daily files, 5,000 pages", files, options.repeats)
        if options.awkward:
            compare("The same, gzipped", _gzipped(files, folder / "gzip"), options.repeats)
            compare(
                "100,000 pages",
                write_days(folder / "pages", lines=options.lines, days=7, pages=100_000),
                options.repeats,
            )
            compare("An agent for each address", scatter_clients(files, folder / "clients"), options.repeats)


if __name__ == "__main__":
    main()
