"""The job that adds up the parts' counts and stores the itemsets and rules."""

from functools import partial

import polars as pl

from apps.jobs.lease import finishing
from apps.jobs.models import Job
from apps.mining.cache import read_counts
from apps.mining.models import Rule, Run
from apps.mining.parts import queue_mining, queue_stage
from apps.mining.publishing import queue_publishing
from apps.mining.results import ITEMSETS_FILE, RULES_FILE
from apps.mining.services import run_of
from apps.sites.bulk import insert_frame
from apps.sites.storage import read_frame, write_frame
from weblogmine.engine.patterns.columns import TRUSTED, lines_column
from weblogmine.engine.patterns.lattice import Lattice
from weblogmine.engine.patterns.merge import add_up
from weblogmine.engine.patterns.results import describe_result, rule_table
from weblogmine.engine.patterns.rules import find_rules
from weblogmine.engine.patterns.thresholds import FEW_RULES, TooManyPatterns, deeper_support, format_share, min_count


def store_rules(job: Job, run_id: int, candidates: str, counted: list[str]) -> None:
    run = run_of(job)
    read, least = partial(read_counts, run.site, counted), min_count(run.thresholds.support, run.session_count)
    try:
        lattice, bands = add_up(read, read_frame(candidates), least, run.limits.itemsets)
        rules = find_rules(lattice, run.thresholds.confidence, run.limits.rules)
    except TooManyPatterns:
        with finishing(job):
            queue_stage(run, "thresholds", job.stage + 1)
        return
    if len(rules.whole) < FEW_RULES and _can_go_deeper(run):
        run.min_support = format_share(deeper_support(run.session_count))
        with finishing(job):
            queue_mining(run, job.stage + 1)
    else:
        _store(job, run, lattice, rule_table(lattice, bands, rules))


def _can_go_deeper(run: Run) -> bool:
    free = run.automatic_support and not run.support_raised
    return free and deeper_support(run.session_count) < run.thresholds.support


def _store(job: Job, run: Run, lattice: Lattice, table: pl.DataFrame) -> None:
    itemsets = lattice.table()
    write_frame(run.path(ITEMSETS_FILE), itemsets)
    stored = table.with_columns(lines_column("antecedent"), lines_column("consequent"))
    write_frame(run.path(RULES_FILE), stored)
    run.itemset_count, run.rule_count = itemsets.height, table.height
    run.trusted_rule_count = table.filter(TRUSTED).height
    raised = f"The support was raised to {run.min_support}, as a lower one gives too many patterns."
    run.note = f"{describe_result(lattice, table, run.thresholds)} {raised if run.support_raised else ''}".strip()
    columns = (field.attname for field in Rule._meta.fields if not field.primary_key)
    rows = stored.filter(~pl.col("redundant")).with_columns(run_id=run.id).select(columns)
    with finishing(job):
        run.save()
        insert_frame(Rule, rows)
        queue_publishing(run, job.stage + 1)
