"""Simulated logs for the benchmarks."""

from pathlib import Path

import polars as pl

from weblogmine.engine.simulate.faults import Plan
from weblogmine.engine.simulate.logtext import daily_logs
from weblogmine.engine.simulate.traffic import simulate
from weblogmine.engine.simulate.walk import Habits

LINES_PER_SESSION = 2_000_000 / 120_000


def write_days(folder: Path, *, lines: int, days: int, pages: int = 5000, seed: int = 1) -> list[Path]:
    """About a quarter of the lines are page views."""
    sessions = round(lines / LINES_PER_SESSION)
    traffic = simulate(
        "shop", pages=pages, sessions=sessions, days=days, plan=Plan(), habits=Habits(goes_on=0.2), seed=seed
    )
    folder.mkdir(parents=True, exist_ok=True)
    for day, text in daily_logs(traffic, lines=lines):
        (folder / f"{day}.log").write_bytes(text)
    return sorted(folder.iterdir())


def scatter_clients(files: list[Path], folder: Path) -> list[Path]:
    """The same visits, with a user agent that differs for every address."""
    folder.mkdir()
    for file in files:
        lines = pl.read_lines(file).to_series().str.replace(r'^(\S+)(.*)"$', '${1}${2} Build/${1}"')
        (folder / file.name).write_text(lines.str.join("\n").item() + "\n")
    return sorted(folder.iterdir())
