import shutil

from django.conf import settings
from django.db import Error

from apps.jobs.sweeper import workers_alive

LEAST_FREE_BYTES = 100 << 20
FAULTS = {
    "database": "The database does not answer.",
    "workers": "No worker has been seen lately. Start `weblogmine serve`, or both `worker` and `beat`.",
    "disk": f"The data folder has under {LEAST_FREE_BYTES >> 20} MB free.",
}


def checks() -> dict[str, bool]:
    """`workers` holds only while the scheduler, the broker and a worker all do their part."""
    disk = shutil.disk_usage(settings.DATA_DIR).free >= LEAST_FREE_BYTES
    try:
        return {"database": True, "workers": workers_alive(), "disk": disk}
    except Error:
        return {"database": False, "workers": False, "disk": disk}
