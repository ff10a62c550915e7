"""Transactions are dealt into files, ingested and mined by the real commands, and checked against mlxtend."""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import fpgrowth

from benchmarks.harness import PROGRAM, scratch, weblogmine
from benchmarks.transactions import load
from weblogmine.engine.patterns.thresholds import min_count, parse_share
from weblogmine.engine.sessions.visits import Visits

MAX_LENGTH = 20


def one_hot(visits: Visits, least: int) -> pd.DataFrame:
    """mlxtend's form of the data. Infrequent items are left out, to spare it memory."""
    frequent = np.bincount(visits.pages) >= least
    kept = frequent[visits.pages]
    held = np.zeros((len(visits), frequent.sum()), bool)
    held[visits.sessions[kept], (frequent.cumsum() - 1)[visits.pages[kept]]] = True
    return pd.DataFrame(held, columns=visits.names.filter(frequent).to_list())


def mlxtend_itemsets(table: pd.DataFrame, least: int, max_length: int) -> pd.DataFrame:
    # Half a session less, as it compares floats.
    return fpgrowth(table, (least - 0.5) / len(table), use_colnames=True, max_len=max_length)


def mine_as_files(visits: Visits, files: int, support: str, folder: Path) -> tuple[str, dict[frozenset[str], int]]:
    lines = visits.frame["pages"].list.join(",")
    paths = [folder / f"{number}.csv" for number in range(files)]
    for path, rows in zip(paths, np.array_split(np.arange(len(visits)), files), strict=True):
        path.write_text(lines.gather(rows).str.join("\n").item() + "\n")
    site = folder.name
    ingest = weblogmine("ingest", site, "--baskets", *paths)
    mine = weblogmine("mine", site, "--min-support", support, "--max-length", MAX_LENGTH)
    exported = subprocess.check_output([PROGRAM, "export", site, "itemsets", "--format", "jsonl"]).splitlines()
    return f"{ingest} | {mine}", {frozenset(row["pages"]): row["count"] for row in map(json.loads, exported)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="files of transactions")
    parser.add_argument("--support", default="0.25%")
    parser.add_argument("--files", type=int, nargs="+", default=[1, 7, 300])
    options = parser.parse_args()
    print("| Data | Files | ingest | mine | Itemsets, equal to mlxtend's |\n" + "|---" * 5 + "|")
    for path in options.paths:
        visits = load(path)
        least = min_count(parse_share(options.support), len(visits))
        peer = mlxtend_itemsets(one_hot(visits, least), least, MAX_LENGTH)
        expected = {pages: round(share * len(visits)) for share, pages in peer.itertuples(index=False)}
        for files in options.files:
            with scratch() as folder:
                times, found = mine_as_files(visits, files, options.support, folder)
            if found != expected:
                raise SystemExit(f"{path} as {files} files: {len(found.items() ^ expected.items())} differences")
            print(f"| {path.name.split('.')[0]} | {files} | {times} | {len(found):,} |", flush=True)


if __name__ == "__main__":
    main()
