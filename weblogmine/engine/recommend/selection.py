"""Choosing a site's model, at a cost that does not grow with the site."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from weblogmine.engine.errors import InputError
from weblogmine.engine.recommend.catalogue import MODELS
from weblogmine.engine.recommend.dataset import Dataset
from weblogmine.engine.recommend.evaluation import Protocol, Result, evaluate, splits

DEFAULT_MODEL = "blend"
MIN_TESTS = 100
# Plain SIR gives what the improved one does.
CONTESTANTS = [name for name in MODELS if name != "sir"]


@dataclass(frozen=True)
class Choice:
    model: str
    protocol: Protocol | None  # None if there was too little to test on
    results: list[Result]  # best first


def choose_model(data: Dataset, time_zone: str, progress: Callable[[float], None] = lambda fraction: None) -> Choice:
    """By nDCG, which unlike F1 does not reward a model for keeping its list short."""
    protocol = _protocol(data, time_zone)
    if protocol is None:
        return Choice(DEFAULT_MODEL, None, [])
    results = sorted(evaluate(data, protocol, CONTESTANTS, progress), key=lambda result: -result.ndcg)
    return Choice(results[0].model, protocol, results)


def _protocol(data: Dataset, time_zone: str) -> Protocol | None:
    """The nearest to live use that leaves enough sessions to test on."""
    days = Protocol("days", given=2, time_zone=time_zone, max_sessions=100_000, max_tests=3000)
    folds = replace(days, split="folds", folds=3, max_sessions=50_000)
    for protocol in (days, replace(days, given=1), folds, replace(folds, given=1)):
        with suppress(InputError):
            if sum(len(quiz.known) for _, quiz in splits(data, protocol)) >= MIN_TESTS:
                return protocol
    return None
