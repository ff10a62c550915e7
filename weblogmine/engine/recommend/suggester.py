"""A trained model, with what it takes to answer in page names and to say why."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from weblogmine.engine.recommend.base import NO_PAGE, Recommender, Scores, best_pages, largest, without_known
from weblogmine.engine.recommend.dataset import Dataset
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.sparse import nearest_pages

MAX_KNOWN = 10  # the latest
KEPT_PAIRS = 300
RELATED_PAGES = 5
MAX_RELATED_SOURCES = 5000


@dataclass(frozen=True, eq=False)
class PageFacts:
    """By page id."""

    names_text: NDArray[np.uint8]  # UTF-8, a name a line
    sessions: int
    counts: NDArray[np.int64]
    together: csr_array  # sessions that hold both pages
    public: NDArray[np.bool_]
    ordered: bool

    @classmethod
    def of(cls, data: Dataset, public: NDArray[np.bool_]) -> Self:
        histories = data.histories
        text = np.frombuffer("\n".join(data.names.str.replace_all("\n", " ")).encode(), np.uint8)
        together = nearest_pages(histories.seen, lambda _row, _column, both: both, KEPT_PAIRS)
        return cls(text, len(histories), histories.page_counts, together, public, histories.ordered)

    @cached_property
    def names(self) -> list[str]:
        return self.names_text.tobytes().decode().split("\n")

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: page for page, name in enumerate(self.names)}

    @cached_property
    def linkable(self) -> NDArray[np.bool_]:
        """A group of pages, such as /products/*, has no address to link to."""
        return self.public & np.array(["*" not in name for name in self.names])


@dataclass(frozen=True)
class Reason:
    """Of the `sessions` that hold the known page, `both` hold the suggested one too."""

    page: str
    sessions: int
    both: int

    @property
    def share(self) -> float:
        return self.both / self.sessions


@dataclass(frozen=True)
class Suggestion:
    page: str
    score: float
    fallback: bool  # offered for its popularity alone


@dataclass(frozen=True, eq=False)
class Suggester:
    model: Recommender
    facts: PageFacts

    def suggest(self, pages: Sequence[str], top: int, *, public_only: bool = True) -> list[Suggestion]:
        """`pages` are in the order of viewing. For the public, a private page is as unknown as any other."""
        facts = self.facts
        seen = [facts.ids[page] for page in dict.fromkeys(reversed(pages)) if page in facts.ids][::-1]
        known = [page for page in seen if facts.public[page] or not public_only][-MAX_KNOWN:]
        allowed = facts.linkable.copy() if public_only else np.ones_like(facts.public)
        allowed[seen] = False
        scores = self.model.score(self._histories([known]))[0] * allowed if known else np.zeros(1)
        fallback = not (scores > 0).any()
        if fallback:
            scores = facts.counts / facts.sessions * allowed
        best = best_pages(scores[None], top)[0]
        return [Suggestion(facts.names[page], float(scores[page]), fallback) for page in best[best != NO_PAGE]]

    def reasons(self, pages: Sequence[str], suggested: str) -> list[Reason]:
        """The known pages that make the suggested one likelier than it is site-wide, strongest first."""
        facts, target = self.facts, self.facts.ids[suggested]
        known = [facts.ids[page] for page in dict.fromkeys(pages) if page in facts.ids]
        both = {page: max(facts.together[page, target], facts.together[target, page]) for page in known}
        reasons = [Reason(facts.names[page], int(facts.counts[page]), int(count)) for page, count in both.items()]
        usual = facts.counts[target] / facts.sessions
        return sorted((reason for reason in reasons if reason.both and reason.share > usual), key=lambda r: -r.share)

    def related(self) -> dict[str, list[str]]:
        """For each public page, those to show beside it: never the home page, nor one that is merely popular."""
        facts = self.facts
        sources = np.flatnonzero(facts.linkable & (facts.counts > 0))
        sources = np.sort(sources[largest(facts.counts[sources], sources, MAX_RELATED_SOURCES)])
        asked, related = self._histories(sources[:, None].tolist()), {}
        for block in asked.blocks():
            for source, best in zip(block.pages, best_pages(self._related_scores(block), RELATED_PAGES), strict=True):
                if best[0] != NO_PAGE:
                    related[facts.names[source]] = [facts.names[page] for page in best[best != NO_PAGE]]
        return related

    def _related_scores(self, sources: Histories) -> Scores:
        facts = self.facts
        lifted = facts.together[sources.pages].toarray() > np.outer(
            facts.counts[sources.pages], facts.counts / facts.sessions
        )
        scores = without_known(self.model.score(sources), sources) * lifted * facts.linkable
        if "/" in facts.ids:
            scores[:, facts.ids["/"]] = 0
        return scores

    def _histories(self, rows: list[list[int]]) -> Histories:
        return Histories.of(rows, len(self.facts.counts), ordered=self.facts.ordered)
