from argparse import ArgumentParser
from typing import Any

from apps.jobs.inline import without_workers, work
from apps.logs.services import LOGS_GROUP
from apps.mining.models import Run
from apps.mining.services import start_run
from apps.sites.command import ProductCommand
from apps.sites.services import get_site
from apps.ui.formats import counted
from weblogmine.engine.errors import InputError
from weblogmine.engine.patterns.thresholds import min_count


class Command(ProductCommand):
    help = "Mine a site's sessions for rules and advice. Thresholds given here apply to this run only."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("site", metavar="SITE")
        parser.add_argument("--min-support", metavar="SHARE", help="such as 0.005, 0.5%%, 2/9 or auto")
        parser.add_argument("--min-confidence", metavar="SHARE", help="such as 0.2")
        parser.add_argument("--max-length", metavar="PAGES", type=int, help="counting both sides of a rule")

    def handle(self, *, site: str, **options: Any) -> None:
        target = get_site(site)
        thresholds = {name: options[name] for name in ("min_support", "min_confidence", "max_length")}
        with without_workers():
            run = start_run(target, trigger=Run.Trigger.COMMAND, **thresholds)
        work(target, LOGS_GROUP)
        work(target, run.group)
        run.refresh_from_db()
        if not run.finished:
            raise InputError(f"{target.name}: {run.error}")
        self.stdout.write(_describe(run))
        if failed := run.failed_steps():
            raise InputError(f"{target.name}: {failed[0]} failed. {failed[0].error}")


def _describe(run: Run) -> str:
    unit = "basket" if run.site.holds_baskets else "session"
    least = counted(min_count(run.thresholds.support, run.session_count), unit)
    lines = [
        f"Mined {counted(run.session_count, unit)} in {counted(run.part_count, 'part')}, {run.parts_reused} reused.",
        f"Support {run.min_support} ({'automatic, ' if run.automatic_support else ''}{least}), "
        f"confidence {run.min_confidence}, length up to {run.max_length}.",
        f"{counted(run.itemset_count, 'itemset')} and {counted(run.rule_count, 'rule')}, "
        f"{run.trusted_rule_count:,} of them significant and not redundant.",
        run.note,
    ]
    return "\n".join(filter(None, lines))
