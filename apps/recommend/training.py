"""The job that finds a site's best recommender, trains it, and describes the site's segments."""

import json
from typing import Any

from django.core.files.storage import default_storage
from django.utils import timezone

from apps.jobs.lease import finishing, report_progress
from apps.jobs.models import Job
from apps.logs.fingerprints import fingerprint
from apps.recommend.models import LiveModel
from apps.recommend.serving import store_suggester
from apps.recommend.sessions import latest_digests, latest_visits
from apps.sites.models import Site
from apps.sites.storage import names_in, write_bytes
from weblogmine.engine.advice.public import public_pages
from weblogmine.engine.recommend.base import Options
from weblogmine.engine.recommend.catalogue import LAYOUT, model_class
from weblogmine.engine.recommend.dataset import from_visits
from weblogmine.engine.recommend.profiles import segment_profiles
from weblogmine.engine.recommend.selection import Choice, choose_model
from weblogmine.engine.recommend.suggester import PageFacts, Suggester
from weblogmine.engine.sessions.visits import Visits

MAX_SESSIONS = 1_000_000


def train(job: Job, run_id: int | None = None) -> None:
    """It reads the site's sessions as they are now, so after a run that brought nothing new it has nothing to do."""
    site, row = job.site, LiveModel.objects.filter(site=job.site)
    digests = latest_digests(site, MAX_SESSIONS)
    basis, previous = fingerprint(digests), LiveModel.objects.of(site).first()
    if not digests:
        with finishing(job):
            row.delete()
            _remove_files(site, but=[])
    elif run_id is None or previous is None or previous.trained_on != basis:
        fields = _build(job, latest_visits(site, digests, MAX_SESSIONS))
        with finishing(job):
            # The previous files stay until next time: a request may be about to read them.
            _remove_files(site, but=[fields["folder"], *([previous.folder] if previous else [])])
            row.update_or_create(site=site, defaults=fields | {"trained_on": basis, "trained": timezone.now()})


def _build(job: Job, visits: Visits) -> dict[str, Any]:
    data = from_visits(visits)
    public = data.names.is_in(visits.names.filter(public_pages(visits)).implode()).to_numpy()
    choice = choose_model(data, job.site.time_zone, lambda fraction: report_progress(job, 0.6 * fraction))
    suggester = Suggester(model_class(choice.model).fit(data.histories, Options()), PageFacts.of(data, public))
    report_progress(job, 0.8)
    related, segments = suggester.related(), segment_profiles(data)
    report_progress(job, 0.95)
    folder = job.site.path("recommend", f"{job.id}-{job.attempt}")
    store_suggester(folder, suggester)
    write_bytes(LiveModel(folder=folder).related_path, json.dumps(related, ensure_ascii=False).encode())
    return {
        "name": choice.model,
        "folder": folder,
        "layout": LAYOUT,
        "session_count": len(visits),
        "related_count": len(related),
        "contest": _contest(choice),
        "segments": segments,
    }


def _contest(choice: Choice) -> dict[str, Any]:
    if choice.protocol is None:
        return {}
    marks = [[result.model, result.ndcg] for result in choice.results]
    protocol = choice.protocol
    return {"split": protocol.split, "given": protocol.given, "tested": choice.results[0].tested, "ndcg": marks}


def _remove_files(site: Site, but: list[str]) -> None:
    """Only under the job's lease: an attempt that has lost it would delete the model of the one that took over."""
    for name in names_in(site.path("recommend")):
        if name.rpartition("/")[0] not in but:
            default_storage.delete(name)
