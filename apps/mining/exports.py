from collections.abc import Iterator
from typing import Any

from apps.mining.models import Run
from apps.mining.results import itemsets_frame, rules_frame
from apps.sites.models import Site
from weblogmine.engine.errors import InputError


def itemset_rows(site: Site) -> Iterator[dict[str, Any]]:
    return itemsets_frame(exported_run(site)).iter_rows(named=True)


def rule_rows(site: Site) -> Iterator[dict[str, Any]]:
    return rules_frame(exported_run(site)).iter_rows(named=True)


def exported_run(site: Site) -> Run:
    if run := site.runs.current():
        return run
    raise InputError(f"{site.name} has no results yet. Run `weblogmine mine {site.slug}` first.")
