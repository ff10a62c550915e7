"""Simulated logs for the benchmarks."""

from pathlib import Path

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
