"""Numbers as people read them. An unknown value is a dash."""

import math
import re

DASH = "–"


def count(value: float | None) -> str:
    return DASH if value is None else f"{value:,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def compact(value: float | None) -> str:
    """Three digits at most once a count passes 99,999: 123k, 1.23M."""
    if value is None or value < 100_000:
        return count(value)
    rounded = float(f"{value:.3g}")
    size, suffix = next(unit for unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if rounded >= unit[0])
    return f"{rounded / size:g}{suffix}"


def percent(share: float | None) -> str:
    """Never rounds to 0% or 100% what is not."""
    if share is None:
        return DASH
    points = float(share) * 100
    if 0 < abs(points) < 9.95:
        return f"{points:.2g}%" if abs(points) >= 0.001 else "<0.001%"
    if 99.5 <= points < 100:
        return f"{math.floor(points * 10) / 10}%"
    return f"{points:.0f}%"


def number(value: float | None) -> str:
    """A measure, to about three significant digits."""
    if value is None or math.isnan(value):
        return DASH
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if abs(value) >= 100:
        return count(value)
    if 0.9995 <= value < 1:
        return ">0.999"
    return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3g}"


def ratio(value: float | None) -> str:
    return f"{number(value)}×" if value is not None and math.isfinite(value) else number(value)


def probability(value: float | None) -> str:
    """A zero is a chance too small for floating point."""
    return DASH if value is None else "<1e-300" if value < 1e-300 else f"{value:.2g}"


def shortened(name: str, length: int) -> str:
    """Drops leading folders, the extension, and then the middle of what is left: its ends tell pages apart."""
    if len(name) <= length:
        return name
    slash = name.find("/", len(name) - length + 1, len(name) - 1)
    if slash >= 0:
        return f"…{name[slash:]}"
    last, tail = name.rstrip("/").rpartition("/")[2], length // 4
    if len(last) > length:
        last = re.sub(r"\.(html?|php|aspx?|jsp)$", "", last)
    return last if len(last) <= length else f"{last[: length - tail - 1]}…{last[-tail:]}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return DASH
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"
