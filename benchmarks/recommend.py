"""How well the recommenders predict on public data, and what they cost on a large simulated site."""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

import numpy as np
import polars as pl

from benchmarks.harness import PROGRAM, measure, scratch, weblogmine
from weblogmine.engine.recommend.archive import to_bytes
from weblogmine.engine.recommend.base import Options
from weblogmine.engine.recommend.catalogue import LAYOUT, MODELS, model_class
from weblogmine.engine.recommend.dataset import Dataset, from_visits
from weblogmine.engine.recommend.evaluation import Protocol, evaluate
from weblogmine.engine.sessions.visits import Visits

# F1 of independent implementations on MSWeb 875 × 135: top 10, given 3, 5 folds, 10 repeats.
MSWEB_F1 = {
    "popular": 0.434, "ibcf-averaged": 0.459, "ibcf": 0.466, "sir": 0.467, "sir-improved": 0.467, "iir": 0.470,
    "ease": 0.472, "ubcf": 0.475, "uir": 0.477, "ar": 0.481,
}  # fmt: skip


def accuracy(path: Path, baskets: bool, msweb: bool, protocol: Protocol) -> None:
    data = from_visits(_ingested(path, baskets or msweb))
    if msweb:
        data = _dense_core(data)
    print(f"{path.name}: {len(data.histories):,} sessions, {len(data.names):,} pages")
    [full] = evaluate(data, protocol, ["blend"], options=Options(spared_hits=0))
    results = sorted([replace(full, model="blend, full lists"), *evaluate(data, protocol)], key=lambda each: -each.f1)
    print(f"{'':18} precision recall     F1   nDCG  reference   ({full.tested:,} tests)")
    for each in results:
        reference = f"{MSWEB_F1[each.model]:10.3f}" if msweb and each.model in MSWEB_F1 else ""
        print(f"{each.model:18} {each.precision:9.3f} {each.recall:6.3f} {each.f1:6.4f} {each.ndcg:6.3f} {reference}")
    others = [each for each in results if not each.model.startswith("blend")]
    if msweb and any(abs(each.f1 - MSWEB_F1.get(each.model, each.f1)) > 0.01 or each.f1 >= full.f1 for each in others):
        sys.exit("A model is more than 0.01 from its reference, or is not beaten by the blend.")


def _ingested(path: Path, baskets: bool) -> Visits:
    with scratch() as folder:
        weblogmine("ingest", "site", *["--baskets"] * baskets, path)
        sessions = pl.concat(map(pl.read_parquet, folder.glob("data/**/segments/*.parquet")))
    return Visits(sessions.sort("start", maintain_order=True))


def _dense_core(data: Dataset) -> Dataset:
    """Users with 10 pages and pages with 50 users, both counted on the whole table."""
    whole = data.histories
    pages = whole.page_counts >= 50
    core = whole.keep(pages[whole.pages]).take(np.flatnonzero(whole.lengths >= 10))
    ids = (pages.cumsum() - 1).astype(np.int32)
    return Dataset(replace(core, pages=ids[core.pages], page_count=int(pages.sum())), data.names.filter(pages))


def scale(sessions: int, pages: int, calls: int) -> None:
    from weblogmine.engine.simulate.traffic import simulate

    frame = simulate("shop", pages=pages, sessions=sessions).visits.frame
    # Cleaning a log drops each page's last slash.
    visits = Visits(frame.with_columns(pl.col("pages").list.eval(pl.element().str.replace("(.)/$", "$1"))))
    print(f"{len(visits):,} sessions, {len(visits.names):,} pages, {len(visits.pages):,} steps", flush=True)
    with scratch() as folder:
        visits.frame.select("start", "visitor", "pages", "offsets").write_parquet(folder / "sessions.parquet")
        token = _prepare_site(visits)
        asked = [steps[: 1 + row % 5] for row, steps in enumerate(visits.frame["pages"].tail(calls).to_list())]
        with subprocess.Popen([PROGRAM, "web", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(word for line in server.stdout or () for word in line.split() if word.startswith("http"))
                for name in MODELS:
                    cost = _training_cost(name, folder)
                    _publish(name, (folder / "model.npz").read_bytes())
                    print(
                        f"{name:14} trains in {cost}; API median {_latency(address, token, asked):.1f} ms", flush=True
                    )
            finally:
                server.terminate()


def _training_cost(name: str, folder: Path) -> str:
    before = sum(os.times()[2:4])
    cost = measure(sys.executable, "-m", __spec__.name, "train", name, folder)
    return f"{cost} ({sum(os.times()[2:4]) - before:.1f} s of CPU)"


def train(name: str, folder: Path) -> None:
    """In a process of its own, so that its memory can be measured. Reading the sessions counts."""
    data = from_visits(Visits(pl.read_parquet(folder / "sessions.parquet")))
    (folder / "model.npz").write_bytes(to_bytes(model_class(name).fit(data.histories, Options())))


def _prepare_site(visits: Visits) -> str:
    """Returns a suggest token."""
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "weblogmine.settings")
    django.setup()
    from django.contrib.auth.models import User

    from apps.accounts.tokens import issue_token
    from apps.sites.database import prepare_database
    from apps.sites.services import create_site
    from apps.sites.storage import write_bytes
    from weblogmine.engine.advice.public import public_pages
    from weblogmine.engine.recommend.suggester import PageFacts

    prepare_database()
    facts = to_bytes(PageFacts.of(from_visits(visits), public_pages(visits)))
    for name in MODELS:
        write_bytes(f"{name}/pages.npz", facts)
    admin = User.objects.create_superuser("benchmark")
    return issue_token(create_site(name="benchmark"), creator=admin, name="benchmark", scope="suggest")


def _publish(name: str, model: bytes) -> None:
    from apps.recommend.models import LiveModel
    from apps.sites.services import get_site
    from apps.sites.storage import write_bytes

    write_bytes(f"{name}/model.npz", model)
    fields = {"name": name, "folder": name, "layout": LAYOUT, "session_count": 0, "related_count": 0}
    LiveModel.objects.update_or_create(site=get_site("benchmark"), defaults=fields)


def _latency(address: str, token: str, asked: list[list[str]]) -> float:
    connection, seconds = HTTPConnection(urlsplit(address).netloc), []
    for pages in asked:
        start = time.perf_counter()
        connection.request("GET", "/api/v1/suggestions?" + urlencode({"token": token, "page": pages}, doseq=True))
        answer = connection.getresponse().read()
        seconds.append(time.perf_counter() - start)
        if b'"score"' not in answer:
            sys.exit(f"No suggestion for {pages}: {answer!r}")
    return 1000 * median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tasks = parser.add_subparsers(dest="task", required=True)
    quality = tasks.add_parser("accuracy", help="compare the models on a log or a file of baskets")
    quality.add_argument("path", type=Path)
    quality.add_argument("--baskets", action="store_true")
    quality.add_argument("--msweb", action="store_true", help="cut MSWeb to 875 × 135, and check the reference values")
    quality.add_argument("--repeats", type=int, default=10)
    quality.add_argument("--given", type=int, default=3)
    quality.add_argument("--split", choices=["folds", "days"], default="folds")
    size = tasks.add_parser("scale", help="time each model's training, and the API over HTTP")
    size.add_argument("--sessions", type=int, default=1_000_000)
    size.add_argument("--pages", type=int, default=5000)
    size.add_argument("--calls", type=int, default=500)
    child = tasks.add_parser("train")
    child.add_argument("name", choices=MODELS)
    child.add_argument("folder", type=Path)
    options = parser.parse_args()
    if options.task == "accuracy":
        protocol = Protocol(options.split, given=options.given, repeats=options.repeats)
        accuracy(options.path, options.baskets, options.msweb, protocol)
    elif options.task == "scale":
        scale(options.sessions, options.pages, options.calls)
    else:
        train(options.name, options.folder)


if __name__ == "__main__":
    main()
