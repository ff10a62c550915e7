"""Storing a site's link map, and what it says of advice."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

import polars as pl
from django.core.files.storage import default_storage
from django.utils import timezone

from apps.advice.models import LinkMap
from apps.sites.models import Site
from apps.sites.storage import read_frame, write_frame
from weblogmine.engine.advice.link_map import read_link_map
from weblogmine.engine.errors import InputError


@dataclass(frozen=True)
class _Stored:
    rows: pl.DataFrame

    @cached_property
    def links(self) -> pl.DataFrame:
        """Names are matched in lower case, because the logs of some servers fold them."""
        return self.rows.drop_nulls().select(pl.all().str.to_lowercase())

    @cached_property
    def pages(self) -> pl.Series:
        return pl.concat([self.rows["target"], self.rows["source"].drop_nulls()]).unique().sort()


def save_link_map(site: Site, files: Sequence[Any]) -> LinkMap:
    """Replaces the site's map with these uploads, or, if one is refused, leaves it as it was."""
    frames = [_read(site, file) for file in files]
    if not frames:
        raise InputError("Choose a file first.")
    rows = pl.concat(frames).unique().sort("source", "target")
    write_frame(LinkMap(site=site).path, rows)
    counts = {"page_count": len(_Stored(rows).pages), "link_count": rows["source"].count()}
    fields = counts | {"names": ", ".join(file.name for file in files), "uploaded": timezone.now()}
    return LinkMap.objects.update_or_create(site=site, defaults=fields)[0]


def delete_link_map(site: Site) -> None:
    LinkMap.objects.filter(site=site).delete()
    default_storage.delete(LinkMap(site=site).path)


def link_map_of(site: Site) -> LinkMap | None:
    return LinkMap.objects.filter(site=site).select_related("site").first()


def links_exist(link_map: LinkMap | None, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], bool]:
    """Only for pairs whose first page was crawled."""
    if not link_map or not link_map.link_count or not pairs:
        return {}
    links = _stored(link_map.path, link_map.uploaded).links
    links = links.filter(pl.col("source").is_in([source.lower() for source, _ in pairs]))
    crawled = set(links["source"].unique())
    found = set(links.filter(pl.col("target").is_in([target.lower() for _, target in pairs])).iter_rows())
    return {(a, b): (a.lower(), b.lower()) in found for a, b in pairs if a.lower() in crawled}


def unvisited_pages(link_map: LinkMap, visited: pl.Series) -> pl.Series:
    pages = _stored(link_map.path, link_map.uploaded).pages
    return pages.filter(~pages.str.to_lowercase().is_in(visited.str.to_lowercase().implode()))


def _read(site: Site, file: Any) -> pl.DataFrame:
    try:
        return read_link_map(file.file, site.cleaning_settings(), site.session_settings().hosts)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None


@lru_cache(maxsize=2)
def _stored(path: str, _uploaded: datetime) -> _Stored:
    return _Stored(read_frame(path))
