from dataclasses import dataclass
from functools import cache

from apps.sites.plugins import declared


@dataclass(frozen=True)
class JobKind:
    """Declared in an app's `job_kinds`. Functions are named, not imported, to keep start-up light."""

    label: str
    # Called as handler(job, **job.arguments).
    handler: str
    # Called with the job whenever its `error` is set or, by a retry, cleared.
    on_error: str = ""
    # Never runs beside another `alone` job of its group.
    alone: bool = False
    # Whether its failure cancels the later stages of its group.
    essential: bool = True


@cache
def job_kinds() -> dict[str, JobKind]:
    return declared("job_kinds")
