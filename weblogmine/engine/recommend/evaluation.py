"""Comparing models: show each a few pages of sessions that it has not seen, and ask for the rest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from datetime import datetime, time
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.errors import InputError
from weblogmine.engine.recommend.base import Options
from weblogmine.engine.recommend.catalogue import MODELS, model_class
from weblogmine.engine.recommend.dataset import Dataset
from weblogmine.engine.recommend.histories import Histories, Quiz
from weblogmine.engine.recommend.metrics import Curves, judge, rating_errors

CURVE_LENGTH = 20
LATER_SHARE = 0.2


@dataclass(frozen=True)
class Protocol:
    split: Literal["folds", "days"] = "folds"
    given: int = 3
    top: int = 10
    folds: int = 5
    repeats: int = 1
    time_zone: str = "UTC"
    max_sessions: int = 200_000  # the latest
    max_tests: int = 10_000  # in one repeat


@dataclass(frozen=True)
class Result:
    """Means over the folds. The curves have an entry for each length of list, from 1."""

    model: str
    precision: float
    recall: float
    f1: float
    ndcg: float
    rmse: float | None
    mae: float | None
    mse: float | None
    tested: int
    curves: dict[str, list[float]]


def evaluate(
    data: Dataset,
    protocol: Protocol,
    models: Iterable[str] = MODELS,
    progress: Callable[[float], None] = lambda fraction: None,
    options: Options | None = None,
) -> list[Result]:
    """Every model meets the same splits, and the same data always gives the same result."""
    marks: dict[str, list[tuple[Curves, NDArray]]] = {name: [] for name in models}
    options = replace(options or Options(), given=protocol.given, first=protocol.split == "days", top=protocol.top)
    rounds, tested = len(marks) * protocol.repeats * (1 if options.first else protocol.folds), 0
    for train, quiz in splits(data, protocol):
        tested += len(quiz.known)
        for name, own in marks.items():
            model = model_class(name).fit(train, options)
            curves = judge(model.recommend(quiz.known, max(protocol.top, CURVE_LENGTH)), quiz)
            own.append((curves, rating_errors(model, quiz) * data.scale if train.rated else np.empty(0)))
            progress(sum(map(len, marks.values())) / rounds)
    return [_result(name, own, protocol.top, tested) for name, own in marks.items()]


def splits(data: Dataset, protocol: Protocol) -> Iterator[tuple[Histories, Quiz]]:
    histories, random = data.histories.latest(protocol.max_sessions), np.random.default_rng(0)
    testable = np.flatnonzero(histories.lengths > protocol.given)
    if not len(testable) or len(histories) < 2:
        raise InputError(
            f"Too little to test on: that takes two sessions, one with more than {protocol.given} different "
            "pages or items. Add data, or give fewer."
        )
    for _ in range(protocol.repeats):
        if protocol.split == "days":
            cut = _first_of_later_days(data, len(histories), testable, protocol.time_zone)
            tests = histories.take(random.permutation(testable[testable >= cut])[: protocol.max_tests])
            yield histories.take(np.arange(cut)), tests.reveal(protocol.given, first=True, random=random)
        else:
            yield from _folds(histories, testable, protocol, random)


def _folds(
    histories: Histories, testable: NDArray, protocol: Protocol, random: np.random.Generator
) -> Iterator[tuple[Histories, Quiz]]:
    """Sessions long enough to test on are dealt first, so that each fold gets its share."""
    others = np.delete(np.arange(len(histories)), testable)
    dealt = np.concatenate((random.permutation(testable), random.permutation(others)))
    for fold in range(min(protocol.folds, len(testable))):
        tests = histories.take(dealt[fold : len(testable) : protocol.folds][: protocol.max_tests // protocol.folds])
        yield histories.without(dealt[fold :: protocol.folds]), tests.reveal(protocol.given, first=False, random=random)


def _first_of_later_days(data: Dataset, count: int, testable: NDArray, time_zone: str) -> int:
    """The later days hold a fifth of the sessions that can be tested, or as near above it as whole days allow."""
    if data.starts is None:
        raise InputError("These sessions have no dates, so they cannot be split by day. Use folds.")
    starts, zone = data.starts[-count:], ZoneInfo(time_zone)
    for session in testable[[int(len(testable) * (1 - LATER_SHARE)), -1]]:
        midnight = datetime.combine(datetime.fromtimestamp(int(starts[session]), zone), time(), zone)
        if cut := int(np.searchsorted(starts, midnight.timestamp())):
            return cut
    raise InputError("Every session long enough to test on is from the first day, so none is later. Use folds.")


def _result(name: str, marks: list[tuple[Curves, NDArray]], top: int, tested: int) -> Result:
    measures = [field.name for field in fields(Curves)] + ["f1"]
    curves = {key: np.mean([getattr(fold, key) for fold, _ in marks], axis=0).round(6).tolist() for key in measures}
    precision, recall, f1, ndcg = (curves[key][top - 1] for key in ("precision", "recall", "f1", "ndcg"))
    errors = np.concatenate([fold for _, fold in marks], dtype=np.float64)
    if not len(errors):
        return Result(name, precision, recall, f1, ndcg, None, None, None, tested, curves)
    mse, mae = float(np.mean(errors**2)), float(np.mean(np.abs(errors)))
    return Result(name, precision, recall, f1, ndcg, round(mse**0.5, 6), round(mae, 6), round(mse, 6), tested, curves)
