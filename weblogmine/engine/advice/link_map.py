"""A sitemap or a crawler's export of links: what the site has, whether or not anyone clicks it."""

import gzip
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO
from xml.parsers import expat

import polars as pl

from weblogmine.engine.errors import InputError
from weblogmine.engine.logs.kinds import Target, target_kinds
from weblogmine.engine.logs.names import fold_host, grouped, page_names, split_addresses, tidy_paths
from weblogmine.engine.logs.settings import CleaningSettings
from weblogmine.engine.tables import find_column, read_texts

# The sitemap protocol allows 50 MB.
MAX_SITEMAP_BYTES = 100_000_000

_SOURCE_COLUMNS = (
    "source",
    "source url",
    "from",
    "from url",
    "referring url",
    "source page",
    "parent url",
    "parentname",
)
_TARGET_COLUMNS = (
    "destination",
    "destination url",
    "target",
    "target url",
    "to",
    "to url",
    "link url",
    "urlname",
    "url",
)
_PAGE_COLUMNS = ("address", "url", "loc", "page", "page url")
_ADDRESS = r"(?i)^(?:https?://[^/\s]|/)"
_NOT_LINKS = r"(?i)image|css|stylesheet|script|canonical|redirect|hreflang|frame|sitemap|refresh|amp|alternate"


def read_link_map(stream: BinaryIO, settings: CleaningSettings, hosts: tuple[str, ...] = ()) -> pl.DataFrame:
    """Reads an XML or text sitemap, gzipped or not, or a CSV of links or of pages. `hosts` are the site's own.

    Returns the page names `source` and `target`. A list of pages has null sources.
    """
    rows = _addresses(stream)
    addresses = pl.concat([rows["target"], rows["source"]]).drop_nulls().unique()
    addresses = addresses.filter(addresses.str.contains(_ADDRESS))
    names = _names(addresses, settings, hosts)
    named = rows.select(pl.all().replace_strict(addresses, names, default=None, return_dtype=pl.String))
    named = named.filter(rows["source"].is_null() | pl.col("source").is_not_null()).drop_nulls("target")
    if named.is_empty():
        place = f"on {', '.join(hosts)}" if hosts and len(addresses) else "that starts with http or /"
        raise InputError(f"The file has no address of a page {place}.")
    return named.unique().sort("source", "target")


def _addresses(stream: BinaryIO) -> pl.DataFrame:
    head = stream.read(1000)
    stream.seek(0)
    if head.startswith(b"\x1f\x8b"):
        stream = BytesIO(_gunzipped(stream))
        head = stream.getvalue()[:1000]
    text = head.decode("utf-8-sig", "ignore").replace("\0", "").lstrip()
    if text.startswith("<"):
        return _pages(pl.Series(list(_sitemap_addresses(stream)), dtype=pl.String))
    if text.lower().startswith(("http://", "https://", "/")):
        return _listed(stream)
    return _from_table(read_texts(stream))


def _gunzipped(stream: BinaryIO) -> bytes:
    try:
        return _bounded(gzip.GzipFile(fileobj=stream, mode="rb"))
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip file is damaged.") from None


def _bounded(stream: BinaryIO | gzip.GzipFile) -> bytes:
    content = stream.read(MAX_SITEMAP_BYTES + 1)
    if len(content) > MAX_SITEMAP_BYTES:
        raise InputError(f"The sitemap is larger than the limit of {MAX_SITEMAP_BYTES // 1_000_000} MB.")
    return content


def _pages(addresses: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"target": addresses.str.strip_chars()}).select(source=pl.lit(None, pl.String), target="target")


def _listed(stream: BinaryIO) -> pl.DataFrame:
    try:
        lines = pl.Series(_bounded(stream).decode("utf-8-sig").splitlines(), dtype=pl.String)
    except UnicodeDecodeError:
        raise InputError("The file is not UTF-8 text. Save it as UTF-8.") from None
    if lines.str.contains(r'\S[,;\t ]+"?(?:https?://|/)|\t\S').mean() > 0.5:  # type: ignore[operator]
        raise InputError('The table has no column names. Add a first row such as "Source,Destination".')
    return _pages(lines)


def _sitemap_addresses(stream: BinaryIO) -> Iterator[str]:
    path: list[str] = []
    found: list[list[str]] = []

    def enter(name: str, _attributes: object) -> None:
        path.append(name.rpartition(" ")[2])
        if path == ["sitemapindex"]:
            raise InputError("This is a sitemap index, which lists other sitemaps. Upload those instead.")
        if path[0] != "urlset":
            raise InputError(f"This is no sitemap: it starts with <{path[0][:40]}> instead of <urlset>.")
        if path[1:] == ["url", "loc"]:
            found.append([])

    def refuse_entities(*_: object) -> None:
        raise InputError("The sitemap declares XML entities, which sitemaps do not use.")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EndElementHandler = enter, lambda _name: path.pop()
    parser.CharacterDataHandler = lambda text: found[-1].append(text) if path[1:] == ["url", "loc"] else None
    parser.EntityDeclHandler = refuse_entities
    try:
        parser.Parse(_bounded(stream).lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise InputError(f"The sitemap is not valid XML: {error}.") from None
    return map("".join, found)


def _from_table(table: pl.DataFrame) -> pl.DataFrame:
    source, target = find_column(table, *_SOURCE_COLUMNS), find_column(table, *_TARGET_COLUMNS)
    if source and target:
        # Crawlers also list images, scripts, redirects and canonical tags.
        kind = find_column(table, "type", "link type")
        if kind:
            table = table.filter(~pl.col(kind).str.contains(_NOT_LINKS).fill_null(False))
        return table.select(source=source, target=target).drop_nulls()
    page = find_column(table, *_PAGE_COLUMNS)
    if page is None:
        raise InputError('The table needs columns named "Source" and "Destination", or one named "Address" or "URL".')
    return _pages(table[page])


def _names(addresses: pl.Series, settings: CleaningSettings, hosts: tuple[str, ...]) -> pl.Series:
    """Each address's page name, as cleaning gives it; null for other hosts, assets and excluded pages."""
    if addresses.is_empty():
        return addresses
    parts = split_addresses(addresses).with_columns(fold_host(pl.col("host")))
    paths = tidy_paths(parts["path"], ignore_case=False)
    parts = parts.with_columns(page_names(paths, parts["query"], settings, ignore_case=False))
    own = list(hosts) or parts["host"].drop_nulls().mode().sort().head(1).to_list()
    is_page = target_kinds(paths, parts["query"], parts["page"], settings).is_in([Target.PAGE, Target.INCLUDED_PAGE])
    kept = pl.col("host").is_in(own).fill_null(True) & is_page
    return parts.select(pl.when(kept).then(grouped(pl.col("page"), settings.page_groups))).to_series()
