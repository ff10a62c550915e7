"""What each measure is called and what it tells. Light enough for any process to import."""

from typing import Literal, NamedTuple


class MeasureInfo(NamedTuple):
    name: str
    label: str
    explanation: str
    style: Literal["percent", "ratio", "number", "probability"] = "number"
    higher_is_stronger: bool = True


CATALOGUE = {
    info.name: info
    for info in (
        MeasureInfo("support", "Support", "The share of all sessions that include every page of the rule.", "percent"),
        MeasureInfo(
            "confidence",
            "Confidence",
            "Of the sessions that include the first side, the share that include the second side too.",
            "percent",
        ),
        MeasureInfo(
            "lift",
            "Lift",
            "How many times more often the two sides meet than they would by chance; 1 means no connection.",
            "ratio",
        ),
        MeasureInfo(
            "adjusted_lift",
            "Length-adjusted lift",
            "Lift among sessions of similar length, so that long visits which see everything do not inflate it.",
            "ratio",
        ),
        MeasureInfo(
            "p_value",
            "p-value",
            "The chance that unrelated pages would meet this often in sessions of the same lengths.",
            "probability",
            higher_is_stronger=False,
        ),
        MeasureInfo(
            "leverage",
            "Leverage",
            "The share of all sessions that include both sides, beyond the share that chance would give.",
            "percent",
        ),
        MeasureInfo(
            "phi", "Phi coefficient", "The correlation of the two sides, from −1 (never together) to 1 (never apart)."
        ),
        MeasureInfo(
            "odds_ratio",
            "Odds ratio",
            "How many times higher the odds of the second side are with the first side than without it.",
            "ratio",
        ),
        MeasureInfo(
            "conviction",
            "Conviction",
            "How many times more often the rule would fail if its sides were unrelated; infinite if it never fails.",
            "ratio",
        ),
        MeasureInfo(
            "cosine", "Cosine", "The geometric mean of the confidence in both directions, from 0 to 1 (never apart)."
        ),
        MeasureInfo(
            "added_value",
            "Added value",
            "How far the confidence lies above the second side's share of all sessions.",
            "percent",
        ),
        MeasureInfo(
            "jaccard", "Jaccard", "Of the sessions that include either side, the share that include both.", "percent"
        ),
        MeasureInfo(
            "fisher_p",
            "Fisher's p",
            "The chance that unrelated pages would meet this often, taking no account of session length.",
            "probability",
            higher_is_stronger=False,
        ),
        MeasureInfo(
            "implication_index",
            "Implication index",
            "How many standard deviations the rule's exceptions lie from chance; the more negative, the stronger.",
            higher_is_stronger=False,
        ),
        MeasureInfo(
            "intensity",
            "Implication intensity",
            "The chance that unrelated pages would give more exceptions than this rule has; near 1 is strong.",
        ),
        MeasureInfo(
            "normal_intensity",
            "Intensity, normal form",
            "Implication intensity by the normal approximation, which flatters rules with few sessions.",
        ),
        MeasureInfo(
            "inclusion",
            "Inclusion",
            "How nearly the first side's sessions lie within the second side's, from 0 to 1 (no exception).",
        ),
        MeasureInfo(
            "entropic_intensity",
            "Entropic intensity",
            "Intensity and inclusion combined, which still tells rules apart on large sites, where intensity is 1.",
        ),
        MeasureInfo(
            "cohesion",
            "Cohesion",
            "Intensity rescaled so that 0 means no better than chance and 1 means a near-certain implication.",
        ),
    )
}
