"""One piece of advice. Plain data, so that it can be stored as JSON."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

Kind = Literal["add_link", "misplaced", "broken_link", "redirected_link", "buried", "hub"]

# How a visitor came to a stop on a path.
How = Literal["start", "click", "back", "broken", "redirect", "new"]
NEW_PAGE = "(new page)"
Stop = tuple[str, How]


@dataclass(frozen=True)
class Sample:
    start: int
    stops: list[Stop]


@dataclass(frozen=True)
class Item:
    kind: Kind
    source: str
    target: str
    sessions: int
    clicks_saved: int
    # What the list is ranked by: clicks saved, weighted by how sure and how harmful the pattern is.
    score: float
    today: list[Stop] = field(default_factory=list)
    after: list[Stop] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Item":
        return replace(cls(**stored), samples=[Sample(**sample) for sample in stored["samples"]])

    @property
    def pages(self) -> list[str]:
        """Every page that it is about."""
        named = [self.source, self.target, self.facts.get("intended"), *self.facts.get("other_sources", ())]
        return list(dict.fromkeys(filter(None, [*named, *self.facts.get("pages", ())])))
