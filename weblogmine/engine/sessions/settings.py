from dataclasses import dataclass
from typing import Literal

Heuristic = Literal["gap", "duration", "referrer"]

MAX_TIMEOUT_MINUTES = 240

# A day's sessions depend on no request further from it than this, apart from the memory of returning visitors.
MARGIN_SECONDS = 22 * 3600
# How far from a session its visitor's other requests still count as evidence about it.
NEARBY_SECONDS = 3600
# Activity that never pauses for this long is a machine's. With the longest timeout, it sets the margin.
NONSTOP_SECONDS = MARGIN_SECONDS - MAX_TIMEOUT_MINUTES * 60 - NEARBY_SECONDS
# For this long after loading an asset, a visitor may have it cached.
MEMORY_SECONDS = 30 * 86400


@dataclass(frozen=True)
class SessionSettings:
    """The site settings that shape sessions. Changing one means cutting them again."""

    heuristic: Heuristic = "gap"
    timeout_minutes: int = 30
    time_zone: str = "UTC"
    hosts: tuple[str, ...] = ()
    assets_logged: bool = False
    agents_logged: bool = False
    referrers_logged: bool = True
    unmarked_prefetches: bool = False
    spam_sources: tuple[str, ...] = ()
