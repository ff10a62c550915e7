"""Answering from a stored model, in a web process."""

from collections.abc import Sequence
from functools import lru_cache

from apps.sites.models import Site
from apps.sites.storage import read_bytes, write_bytes
from weblogmine.engine.logs.addresses import names_of
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.recommend.archive import from_bytes, to_bytes
from weblogmine.engine.recommend.catalogue import model_class
from weblogmine.engine.recommend.suggester import PageFacts, Suggester


def store_suggester(folder: str, suggester: Suggester) -> None:
    write_bytes(f"{folder}/model.npz", to_bytes(suggester.model))
    write_bytes(f"{folder}/pages.npz", to_bytes(suggester.facts))


@lru_cache(maxsize=16)
def load_suggester(name: str, folder: str) -> Suggester:
    model = from_bytes(model_class(name), read_bytes(f"{folder}/model.npz"))
    return Suggester(model, from_bytes(PageFacts, read_bytes(f"{folder}/pages.npz")))


def resolve(addresses: Sequence[str], site: Site, facts: PageFacts) -> list[str]:
    """Each address as the log's cleaning names it. Most need no more than their last slash dropped."""
    if site.holds_baskets:
        return list(addresses)
    names = [address.rstrip("/") or "/" for address in addresses]
    odd = tuple(dict.fromkeys(address for address, name in zip(addresses, names, strict=True) if name not in facts.ids))
    cleaned = dict(zip(odd, _cleaned(odd, site.cleaning_settings()), strict=True)) if odd else {}
    names = [cleaned.get(address, name) for address, name in zip(addresses, names, strict=True)]
    # A server that ignores case has its pages named in lower case.
    return [name.lower() if name not in facts.ids and name.lower() in facts.ids else name for name in names]


@lru_cache(maxsize=1024)
def _cleaned(addresses: tuple[str, ...], settings: CleaningSettings) -> list[str]:
    return names_of(addresses, settings)
