"""The rule table's parameters, and the rules that they select."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl
from django import forms

from apps.dashboard.results import Results
from apps.dashboard.shown import Shown
from apps.dashboard.tables import Column, holding
from weblogmine.engine.patterns.catalogue import CATALOGUE

COLUMNS = {
    column.name: column
    for column in (
        Column("count", "Count", "The number of sessions that include every page of the rule."),
        *(Column(m.name, m.label, m.explanation, m.style, m.higher_is_stronger) for m in CATALOGUE.values()),
        Column(
            "strength",
            "Strength",
            "The count times log₂ of the length-adjusted lift: high for rules that are both common and surprising.",
        ),
    )
}
DEFAULT_COLUMNS = ("count", "confidence", "lift", "adjusted_lift", "strength")
VISIBILITY = {"": "Trusted rules", "significant": "Significant, redundant too", "all": "All rules"}


class Bound(forms.CharField):
    """A number, or a percentage such as 50%."""

    def __init__(self, column: Column, side: str) -> None:
        super().__init__(required=False, label=f"{column.label} {side}")
        self.is_share = column.style == "percent"

    def clean(self, value: Any) -> float | None:
        text = super().clean(value)
        if not text:
            return None
        try:
            number = float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
        except ValueError:
            number = math.nan
        if math.isnan(number):
            raise forms.ValidationError("Write a number, such as 1.5 or 50%.")
        if self.is_share and abs(number) > 1:
            raise forms.ValidationError("Write a share, such as 50% or 0.5.")
        return number


def _page_field(label: str, hint: str) -> forms.CharField:
    attributes = {"list": "page-names", "autocomplete": "off", "placeholder": hint}
    return forms.CharField(label=label, required=False, max_length=4000, widget=forms.TextInput(attributes))


class RuleFilters(forms.Form):
    """A value that is not valid is reported, and otherwise ignored."""

    def __init__(self, query: Any, shown: Shown) -> None:
        super().__init__(query, label_suffix="")
        noun, max_length = shown.words["page"], shown.run.max_length
        hint = "name or /dir/*" if shown.timed else "name"
        visibility = VISIBILITY if shown.run.trusted_rule_count else VISIBILITY | {"": "Best candidates"}
        lengths = [("", "Any"), *((str(length), f"{length} {noun}s") for length in range(2, max_length + 1))]
        self.fields |= {
            "page": _page_field("On either side", hint),
            "if": _page_field("If", hint),
            "then": _page_field("Then", hint),
            "length": forms.ChoiceField(label="Length", required=False, choices=lengths),
            "show": forms.ChoiceField(label="Show", required=False, choices=list(visibility.items())),
            "column": forms.MultipleChoiceField(required=False, choices=[(name, name) for name in COLUMNS]),
        }
        for name, column in COLUMNS.items():
            self.fields |= {f"min_{name}": Bound(column, "at least"), f"max_{name}": Bound(column, "at most")}
        self.full_clean()

    @property
    def columns(self) -> list[Column]:
        names = self.cleaned_data.get("column") or DEFAULT_COLUMNS
        return [column for name, column in COLUMNS.items() if name in names]

    @property
    def measures(self) -> list[dict[str, Any]]:
        shown = self.columns
        return [
            {
                "column": column,
                "shown": column in shown,
                "default": name in DEFAULT_COLUMNS,
                "bounds": (self[f"min_{name}"], self[f"max_{name}"]),
            }
            for name, column in COLUMNS.items()
        ]

    @property
    def bounds(self) -> dict[str, float]:
        values = self.cleaned_data.items()
        return {name: value for name, value in values if name.startswith(("min_", "max_")) and value is not None}

    def conditions(self, names: pl.Series) -> list[pl.Expr]:
        given = self.cleaned_data
        found = [
            pl.col(name[4:]) >= value if name.startswith("min_") else pl.col(name[4:]) <= value
            for name, value in self.bounds.items()
        ]
        for field, sides in (
            ("page", ("antecedent", "consequent")),
            ("if", ("antecedent",)),
            ("then", ("consequent",)),
        ):
            if given.get(field):
                found.append(pl.any_horizontal(holding(pl.col(side), given[field], names) for side in sides))
        if given.get("length"):
            found.append(pl.col("length") == int(given["length"]))
        return found


@dataclass(frozen=True)
class Selection:
    rules: pl.DataFrame
    # Rules that meet the filters, but are not shown.
    hidden_as_chance: int
    hidden_as_redundant: int

    @property
    def hidden(self) -> int:
        return self.hidden_as_chance + self.hidden_as_redundant


def select_rules(results: Results, filters: RuleFilters) -> Selection:
    choices = {"significant": pl.col("significant"), "all": pl.lit(True)}
    visible = choices.get(filters.cleaned_data.get("show", ""), results.is_default)
    matching = pl.all_horizontal(pl.col("count") > 0, *filters.conditions(results.pages["page"]))
    marks = results.rules.select("redundant", matching=matching, visible=visible)
    hidden = marks["matching"] & ~marks["visible"]
    redundant = int((hidden & marks["redundant"]).sum())
    return Selection(
        results.rules.filter(marks["matching"] & marks["visible"]), int(hidden.sum()) - redundant, redundant
    )
