from django.apps import AppConfig

from apps.jobs.kinds import JobKind

_FAILS_RUN = "apps.mining.services.note_run_error"


class MiningConfig(AppConfig):
    name = "apps.mining"
    job_kinds = {
        "remine": JobKind("Planning the run", "apps.mining.planning.remine", alone=True),
        "plan": JobKind("Planning the run", "apps.mining.planning.plan_run", _FAILS_RUN, alone=True),
        "mine": JobKind("Mining parts", "apps.mining.counting.mine_part", _FAILS_RUN),
        "merge": JobKind("Merging parts", "apps.mining.merging.merge_parts", _FAILS_RUN),
        "recount": JobKind("Recounting parts", "apps.mining.counting.recount_part", _FAILS_RUN),
        "rules": JobKind("Testing rules", "apps.mining.rules.store_rules", _FAILS_RUN),
        "thresholds": JobKind("Finding thresholds that work", "apps.mining.overflow.find_thresholds", _FAILS_RUN),
        "publish": JobKind("Publishing the run", "apps.mining.publishing.publish", _FAILS_RUN),
        "compare": JobKind(
            "Comparing runs",
            "apps.mining.comparing.compare",
            on_error="apps.mining.services.note_comparison_error",
            essential=False,
        ),
    }
    exports = {"itemsets": "apps.mining.exports.itemset_rows", "rules": "apps.mining.exports.rule_rows"}
