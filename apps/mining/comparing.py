"""The job that compares two runs. It reads only the segments that they do not share."""

from collections import Counter

from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.logs.segments import read_sessions
from apps.mining.models import Comparison, Run
from apps.mining.results import rules_frame
from apps.sites.storage import write_frame
from weblogmine.engine.patterns.changes import SESSION_COLUMNS, Outcome, find_changes


def compare(job: Job, comparison_id: int) -> None:
    # It is gone if either run has been removed since.
    if comparison := Comparison.objects.filter(id=comparison_id).select_related("before__site", "after__site").first():
        before, after = comparison.before, comparison.after
        changes = find_changes(_outcome(before, after), _outcome(after, before))
        write_frame(comparison.path, changes)
        with finishing(job):
            Comparison.objects.filter(id=comparison_id).update(ready=True, change_count=changes.height)


def _outcome(run: Run, other: Run) -> Outcome:
    unshared = list((Counter(run.digests) - Counter(other.digests)).elements())
    return Outcome(rules_frame(run), run.session_count, read_sessions(run.site, unshared, SESSION_COLUMNS))
