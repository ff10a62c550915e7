"""The blend: rules, page pairs, similar sessions and page order, weighed by what worked on held-out sessions.

It learns from the training sessions alone, by hiding some of them from its own evidence and practising on those.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.recommend.base import NO_PAGE, Options, Recommender, Scores, best_pages, without_known
from weblogmine.engine.recommend.evidence import Evidence
from weblogmine.engine.recommend.histories import Histories, Quiz
from weblogmine.engine.recommend.metrics import f1_of
from weblogmine.engine.recommend.ranker import Ranker
from weblogmine.engine.recommend.tastes import Tastes

CANDIDATES = 50
PRACTICE_QUESTIONS = 4000
MAX_QUESTIONS_PER_SESSION = 8
INNER_FOLDS = 5
MIN_HITS_TO_JUDGE = 1000


class _Answers(NamedTuple):
    features: NDArray[np.float32]  # visitors × candidates × features
    relevance: NDArray[np.float32]  # each candidate's hidden rating; NaN where a visitor has fewer candidates
    wanted: NDArray[np.int64]  # hidden pages, by visitor


@dataclass(frozen=True, eq=False)
class Blend(Recommender):
    evidence: Evidence
    ranker: Ranker
    min_chance: float
    tastes: Tastes

    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        random, evidence = np.random.default_rng(0), Evidence.fit(train, options)
        answers = [answer for inner, quiz in _practice(train, options, random) for answer in _answers(inner, quiz)]
        features, relevance, wanted = map(np.concatenate, zip(*answers or [_no_answers(evidence, train)], strict=True))
        real = ~np.isnan(relevance)
        ranker = Ranker.fit(features[real], relevance[real], random)
        min_chance = _min_chance(_chances(ranker, features, real), relevance > 0, wanted, options)
        return cls(evidence, ranker, min_chance, Tastes.fit(train, options, random))

    def score(self, known: Histories) -> Scores:
        """The chance that the visitor views the page; with ratings, times the rating."""
        pages, features = _candidates(self.evidence, known)
        chances = _chances(self.ranker, features, pages != NO_PAGE)
        scores = np.zeros((len(known), known.page_count), dtype=np.float32)
        visitors, places = np.nonzero(_kept(chances, self.min_chance))
        scores[visitors, pages[visitors, places]] = chances[visitors, places]
        return scores

    def predict(self, known: Histories) -> Scores:
        return self.tastes.predict(known)


def _practice(train: Histories, options: Options, random: np.random.Generator) -> Iterator[tuple[Evidence, Quiz]]:
    """A large site needs one fold. A small one uses every session, hiding different pages each time."""
    usable = random.permutation(np.flatnonzero(train.lengths > (options.given or 1)))
    size = min(ceil(len(usable) / INNER_FOLDS) or 1, PRACTICE_QUESTIONS)
    for start in range(0, min(len(usable), PRACTICE_QUESTIONS), size):
        fold = usable[start : start + size]
        asked = train.take(np.tile(fold, np.clip(PRACTICE_QUESTIONS // len(usable), 1, MAX_QUESTIONS_PER_SESSION)))
        given = options.given or random.integers(1, asked.lengths)
        quiz = asked.reveal(given, first=options.first and train.ordered, random=random)
        yield Evidence.fit(train.without(fold), options), quiz


def _answers(evidence: Evidence, quiz: Quiz) -> Iterator[_Answers]:
    for known, hidden in quiz.blocks():
        pages, features = _candidates(evidence, known)
        ratings = np.take_along_axis(hidden.matrix.toarray(), pages, axis=1)
        yield _Answers(features, np.where(pages == NO_PAGE, np.nan, ratings), hidden.lengths)


def _no_answers(evidence: Evidence, train: Histories) -> _Answers:
    """Empty, in the right shapes."""
    pages, features = _candidates(evidence, Histories.of([[0]], train.page_count, ordered=train.ordered))
    return _Answers(features[:0], pages[:0].astype(np.float32), train.lengths[:0])


def _candidates(evidence: Evidence, known: Histories) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The likeliest pages by the plain sum of the evidence, and visitors × candidates × features."""
    views = evidence.views(known)
    pages = best_pages(without_known(sum(views, evidence.shares / 10), known), CANDIDATES)
    values = np.dstack([np.take_along_axis(view, pages, axis=1) for view in views] + [evidence.shares[pages]])
    commonness = np.log(evidence.shares[known.pages])
    mean, rarest = (merge.reduceat(commonness, known.bounds[:-1]) for merge in (np.add, np.minimum))
    about_visitor = np.column_stack((np.log(known.lengths), mean / known.lengths, rarest))
    parts = (np.log(values + 1e-3), values, about_visitor[:, None].repeat(CANDIDATES, axis=1))
    return pages, np.concatenate(parts, axis=2, dtype=np.float32)


def _chances(ranker: Ranker, features: NDArray[np.float32], real: NDArray[np.bool_]) -> NDArray[np.float32]:
    chances = np.zeros(real.shape, dtype=np.float32)
    chances[real] = ranker.chances(features[real])
    return chances


def _min_chance(chances: NDArray[np.float32], hits: NDArray[np.bool_], wanted: NDArray, options: Options) -> float:
    """The cut with the best F1 in practice, among those that spare few enough right suggestions."""
    listed = np.argsort(-chances, axis=1)[:, : options.top]
    chances, hits = np.take_along_axis(chances, listed, axis=1), np.take_along_axis(hits, listed, axis=1)
    if not options.spared_hits or hits.sum() < MIN_HITS_TO_JUDGE:
        return 0.0

    def f1_above(cut: float) -> float:
        kept = _kept(chances, cut)
        right = (hits & kept).sum(axis=1)
        return f1_of((right / np.maximum(kept.sum(axis=1), 1)).mean(), (right / wanted).mean())

    return max([0.0, *np.quantile(chances[hits], np.linspace(0, options.spared_hits, 4)[1:]).tolist()], key=f1_above)


def _kept(chances: NDArray[np.float32], cut: float) -> NDArray[np.bool_]:
    """A visitor's best page always stays."""
    return (chances > 0) & (chances >= np.minimum(cut, chances.max(axis=1, keepdims=True)))
