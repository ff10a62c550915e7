"""The models by name. Light enough for any process to import."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from weblogmine.engine.recommend.base import Recommender

# Raise it when any stored class gains or loses a field: models of another layout are then trained afresh.
LAYOUT = 1


class ModelInfo(NamedTuple):
    label: str
    explanation: str
    location: str


MODELS = {
    "blend": ModelInfo("Blend", "Rules, page pairs, similar sessions and page order, weighed together.", "blend.Blend"),
    "ar": ModelInfo("AR", "The most confident association rule that leads to the page.", "ar.Ar"),
    "sir": ModelInfo("SIR", "The rule with the highest confidence × implication intensity.", "sir.Sir"),
    "sir-improved": ModelInfo("Improved SIR", "The same as SIR, built without a second scan.", "sir.ImprovedSir"),
    "uir": ModelInfo("UIR", "Pages of the sessions that the visitor's most strongly implies.", "uir.Uir"),
    "iir": ModelInfo("IIR", "Intensity × confidence from each known page, added up.", "iir.Iir"),
    "art1": ModelInfo("ART1", "Rules mined within the visitor's segment.", "segment_rules.SegmentRules"),
    "ubcf": ModelInfo("UBCF", "Pages of the most similar sessions.", "ubcf.Ubcf"),
    "ibcf": ModelInfo("IBCF", "Similarity to each known page, added up.", "ibcf.Ibcf"),
    "ibcf-averaged": ModelInfo("Averaged IBCF", "Similarity to each known page, averaged.", "ibcf.AveragedIbcf"),
    "ease": ModelInfo("EASE", "A linear regression of each page on the others.", "ease.Ease"),
    "popular": ModelInfo("Popular", "The most viewed pages, for everyone.", "popular.Popular"),
}


def model_class(name: str) -> "type[Recommender]":
    module, _, member = MODELS[name].location.partition(".")
    return getattr(import_module(f"{__package__}.{module}"), member)
