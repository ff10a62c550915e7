"""Apriori on all the data against partitioned, parallel and incremental mining. Needs `pip install efficient-apriori`.

Each finds the frequent itemsets from data in memory; ours also counts them by length band. Incremental mining has seen
all the parts but the last.
"""

import argparse
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from pathlib import Path

import polars as pl
from efficient_apriori import itemsets_from_transactions
from plotly import colors, subplots

from benchmarks.transactions import frequent_in_parts, load, timed, uncached
from weblogmine.engine.patterns.parts import Part
from weblogmine.engine.patterns.pooling import pool_segments
from weblogmine.engine.patterns.thresholds import Thresholds, min_count
from weblogmine.engine.sessions.visits import Visits

SUPPORTS = [Fraction(step, 400) for step in range(1, 5)]
MAX_LENGTH = 20
METHODS = ["Apriori", "partitioned", "parallel", "incremental"]


def split(sessions: pl.DataFrame, files: int, support: Fraction) -> list[Part]:
    pieces = list(sessions.iter_slices(-(-sessions.height // files)))
    pools = pool_segments([piece.height for piece in pieces], [f"{n:06}" for n in range(len(pieces))], support)
    return [Part(Visits(pl.concat(pieces[pool.start : pool.stop]))) for pool in pools]


def compare(sessions: pl.DataFrame, files: int, support: Fraction) -> tuple[int, list[float]]:
    """The number of parts, and the milliseconds of each method."""
    thresholds, parts = Thresholds(support, Fraction(0), MAX_LENGTH), split(sessions, files, support)
    share = (min_count(support, sessions.height) - 0.5) / sessions.height
    rows = list(map(tuple, sessions["pages"].to_list()))
    apriori, (levels, _) = timed(partial(itemsets_from_transactions, rows, share, MAX_LENGTH), repeats=1)
    serial, (lattice, _) = timed(lambda: frequent_in_parts(uncached(parts, thresholds), thresholds))
    if sorted(lattice.counts[1:]) != sorted(count for level in levels.values() for count in level.values()):
        raise SystemExit("The counts differ from Apriori's.")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        parallel, _ = timed(lambda: frequent_in_parts(uncached(parts, thresholds), thresholds, pool.map))
    cached = uncached(parts, thresholds)
    if len(cached) > 1:
        frequent_in_parts(cached[:-1], thresholds)
    incremental, _ = timed(partial(frequent_in_parts, cached, thresholds), repeats=1)
    return len(parts), [round(1000 * seconds, 1) for seconds in (apriori, serial, parallel, incremental)]


def rows(visits: Visits, files: int) -> Iterator[tuple[float, ...]]:
    for quarters in range(1, 5):
        sessions = visits.frame.head(len(visits) * quarters // 4)
        for support in SUPPORTS:
            parts, times = compare(sessions, files, support)
            yield sessions.height, float(100 * support), parts, *times


def chart(table: pl.DataFrame, path: Path) -> None:
    sizes = table.partition_by("sessions")
    titles = [f"{size['sessions'][0]:,} sessions" for size in sizes]
    figure = subplots.make_subplots(cols=len(sizes), shared_yaxes=True, subplot_titles=titles, x_title="Support, %")
    for column, size in enumerate(sizes, 1):
        for method, color in zip(METHODS, colors.qualitative.D3, strict=False):
            line = {"name": method, "line_color": color, "showlegend": column == 1}
            figure.add_scatter(x=size["support %"].to_list(), y=size[method].to_list(), row=1, col=column, **line)
    figure.update_yaxes(type="log").update_layout(template="plotly_white", yaxis_title="Milliseconds")
    figure.write_html(path, config={"displayModeBar": False})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="a file of transactions")
    parser.add_argument("--files", type=int, default=28, help="how many pieces it arrives in")
    parser.add_argument("--chart", type=Path, help="an HTML file to write")
    options = parser.parse_args()
    schema = ["sessions", "support %", "parts", *METHODS]
    table = pl.DataFrame(list(rows(load(options.path), options.files)), schema=schema, orient="row")
    with pl.Config(tbl_rows=-1, tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True):
        print("Milliseconds", table)
    if options.chart:
        chart(table, options.chart)


if __name__ == "__main__":
    main()
