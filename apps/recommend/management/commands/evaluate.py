from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.files import File

from apps.jobs.inline import without_workers, work
from apps.recommend.forms import EvaluationForm
from apps.recommend.models import Evaluation
from apps.recommend.services import delete_evaluation, start_evaluation
from apps.sites.command import ProductCommand
from apps.sites.services import get_site
from apps.ui.downloads import FORMATS
from weblogmine.engine.errors import InputError


class Command(ProductCommand):
    help = "Compare the recommenders on a site's sessions, and print a row for each, best F1 first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("site", metavar="SITE")
        parser.add_argument("--given", default=3, help="pages shown of each test session (3)")
        parser.add_argument("--top", default=10, help="suggestions asked for (10)")
        parser.add_argument("--folds", default=5, help="parts that the sessions are split into (5)")
        parser.add_argument("--repeats", default=1, help="times to split them afresh (1)")
        parser.add_argument(
            "--split", choices=Evaluation.Split.values, default="folds", help="days tests on later days"
        )
        ratings = parser.add_mutually_exclusive_group()
        ratings.add_argument("--ratings", choices=["none", "views", "time"], default="none", help="rate pages by this")
        ratings.add_argument("--ratings-file", type=Path, metavar="CSV", help="use a user, item, rating table instead")
        parser.add_argument("--format", choices=["csv", "jsonl"], default="csv")

    def handle(self, *, site: str, ratings_file: Path | None, format: str, **options: Any) -> None:
        evaluation = Evaluation(site=get_site(site))
        with without_workers(), ratings_file.open("rb") if ratings_file else nullcontext() as stream:
            form = EvaluationForm(options, {"file": stream and File(stream)}, instance=evaluation)
            for field, errors in form.errors.items():
                raise InputError(f"{ratings_file if field == 'file' else f'--{field}'}: {errors[0]}")
            start_evaluation(evaluation, form.cleaned_data["file"])
        work(evaluation.site, evaluation.group)
        evaluation.refresh_from_db()
        if evaluation.error:
            delete_evaluation(evaluation)
            raise InputError(evaluation.error)
        write, _ = FORMATS[format]
        self.stdout.write("".join(write(evaluation.rows())), ending="")
