"""A simulation written as a combined-format access log, with assets and robots."""

from collections.abc import Iterator
from datetime import date
from io import BytesIO

import numpy as np
import polars as pl

from weblogmine.engine.simulate.traffic import Simulation

ORIGIN = "https://www.example.com"
ROBOT_SHARE = 0.12  # robots' requests for each of people's

_SHARED_ASSETS = ["/static/site.css", "/static/site.js", "/static/logo.svg", "/static/body.woff2", "/favicon.ico"]
_ROBOTS = [
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)",
    "curl/8.5.0",
    "python-requests/2.32.3",
]
_PROBES = ["/robots.txt", "/wp-login.php", "/.env"]
_COLUMNS = ("time", "client", "page", "status", "referrer", "agent")


def log_text(simulation: Simulation) -> bytes:
    return b"".join(text for _, text in daily_logs(simulation))


def daily_logs(simulation: Simulation, *, lines: int | None = None) -> Iterator[tuple[date, bytes]]:
    """One log for each day, in UTC. Images bring the total to `lines`; by default a page has one."""
    generator = np.random.default_rng(simulation.seed)
    people = _people(simulation.requests)
    views = people.filter(pl.col("status") == 200)
    parts = [people, _shared_assets(views), _robots(simulation, generator)]
    images = views.height if lines is None else max(0, lines - sum(part.height for part in parts))
    parts.append(_images(views, images))
    requests = pl.concat([part.select(_COLUMNS) for part in parts], how="vertical_relaxed")
    dated = requests.sort("time", maintain_order=True).with_columns(day=pl.from_epoch("time").dt.date())
    for (day,), rows in dated.group_by("day", maintain_order=True):
        yield day, _format(rows)


def _people(requests: pl.DataFrame) -> pl.DataFrame:
    """Addresses come from 198.18.0.0/15, which is set aside for benchmarks."""
    number = pl.col("visitor") * 40_503 % 131_071
    return requests.with_columns(
        client=pl.format("198.{}.{}.{}", 18 + number // 65_536, number // 256 % 256, number % 256),
        referrer=pl.coalesce(ORIGIN + pl.col("referrer"), "https://" + pl.col("source") + "/", pl.lit("-")),
    )


def _shared_assets(views: pl.DataFrame) -> pl.DataFrame:
    arrivals = views.filter(pl.col("session").is_first_distinct()).with_columns(referrer=ORIGIN + pl.col("page"))
    return pl.concat([arrivals.with_columns(page=pl.lit(asset)) for asset in _SHARED_ASSETS])


def _images(views: pl.DataFrame, count: int) -> pl.DataFrame:
    index = np.arange(count)
    stem = pl.col("page").str.replace_all("/", "-", literal=True).str.strip_chars("-")
    return views[index % views.height].with_columns(
        pl.col("time") + 1,
        referrer=ORIGIN + pl.col("page"),
        page=pl.format("/images/{}-{}.jpg", stem, pl.Series(index // views.height + 1)),
    )


def _robots(simulation: Simulation, generator: np.random.Generator) -> pl.DataFrame:
    times = simulation.requests["time"].to_numpy()
    count = int(len(times) * ROBOT_SHARE)
    robots = generator.integers(0, len(_ROBOTS), count)
    targets = pl.Series(_PROBES * (1 + len(simulation.site.names) // 50) + simulation.site.names)
    return pl.DataFrame(
        {
            "time": generator.integers(times.min(), times.max() + 1, count),
            "client": "203.0.113." + pl.Series(10 + robots).cast(pl.String),
            "page": targets.gather(generator.integers(0, len(targets), count)),
            "agent": pl.Series(_ROBOTS).gather(robots),
        }
    ).with_columns(status=pl.when(pl.col("page").is_in(_PROBES[1:])).then(404).otherwise(200), referrer=pl.lit("-"))


def _format(requests: pl.DataFrame) -> bytes:
    stamp = pl.from_epoch("time").dt.strftime("%d/%b/%Y:%H:%M:%S +0000")
    size = pl.when(pl.col("status") == 200).then(1800 + pl.col("page").str.len_bytes() * 613).otherwise(162)
    line = pl.format(
        '{} - - [{}] "GET {} HTTP/1.1" {} {} "{}" "{}"', "client", stamp, "page", "status", size, *_COLUMNS[4:]
    )
    text = BytesIO()
    requests.select(line).write_csv(text, include_header=False, quote_style="never")
    return text.getvalue()
