"""One page, one name."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Sequence
from urllib.parse import unquote_to_bytes

import polars as pl

from weblogmine.engine.logs.columns import where
from weblogmine.engine.logs.keys import stable_hashes
from weblogmine.engine.logs.settings import BUILT_IN_PARAMETERS, CleaningSettings

MAX_NAME_LENGTH = 500
MAX_HOST_LENGTH = 253

# Search engines, social sites and mail, which send real people to front pages.
WELL_KNOWN_SOURCES = (
    r"^(?:[a-z]+\.)*(?:google|bing|duckduckgo|yahoo|baidu|ecosia|brave|naver|facebook|instagram|linkedin|reddit|youtube"
    r"|twitter|chatgpt|live|qwant|startpage|kagi|perplexity|seznam|wikipedia|github|ycombinator|pinterest|bsky"
    r"|yandex|sogou|daum|aol|claude|tiktok|threads|whatsapp|stackoverflow)"
    r"\.(?:com?\.)?[a-z]{2,3}$|^(?:t\.co|x\.com|t\.me|ya\.ru|copilot\.microsoft\.com)$|^com\.google\."
)

_SESSION_ID = r"(?i)(?:;|%3b)(?:jsessionid|phpsessid|sessionid|sid)(?:=|%3d)[^/]*|/\((?:[a-z]\([\w-]+\))+\)"
_INDEX_FILE = r"(?i)/(?:index\.(?:[sx]?html?|php[345]?|aspx?|jsp|cfm|cgi)|default\.(?:html?|aspx?|php))/?$"
# Forum software names its pages with letters that elsewhere mean a time or a format.
_FORUM_SCRIPT = r"/(?:viewtopic|viewforum|showthread|forumdisplay)\.php$"
_FORUM_PARAMETERS = ("t", "f")
# What stays escaped: it would change the meaning of the name, or cannot be shown.
_PATH_DELIMITER = re.compile(r"%(2F|3F|23|25)", re.IGNORECASE)
_VALUE_DELIMITER = re.compile(r"%(26|23|25)", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\udc80-\udcff]")


def front_page_key() -> int:
    return stable_hashes(pl.Series(["/"]))[0]


def split_addresses(addresses: pl.Series) -> pl.DataFrame:
    """The `host` (null unless the address is absolute), `path` and `query` of each, as written."""
    parts = addresses.str.splitn("#", 2).struct[0].str.splitn("?", 2).struct
    scheme, gap, host, path = parts[0].str.splitn("/", 4).struct.unnest()
    absolute = (scheme.str.ends_with(":") & (gap == "")).fill_null(False)
    return pl.select(
        host=pl.when(absolute).then(host),
        path=pl.when(absolute).then("/" + path.fill_null("")).otherwise(parts[0]),
        query=parts[1],
    )


def fold_host(host: pl.Expr) -> pl.Expr:
    """A host without its port, case or www. Null if it cannot be a host's name."""
    name = r"[^\x00-,./:-@\[-^`{-\x7f]+"
    folded = host.str.to_lowercase().str.extract(
        rf"^(?:.*@)?(?:www\.)?(\[[0-9a-f:.]+\]|{name}(?:\.{name})*)\.?(?::[0-9]*)?$"
    )
    return folded.str.slice(0, MAX_HOST_LENGTH)


def kept_parameters(settings: CleaningSettings) -> list[str]:
    return [name.lower() for name in (*BUILT_IN_PARAMETERS, *settings.page_parameters)]


def naming_pattern(names: Sequence[str]) -> str:
    """Finds the queries that may hold a parameter that names a page."""
    return f"(?i)(?:^|[&;])(?:{'|'.join(map(pl.escape_regex, (*names, *_FORUM_PARAMETERS)))})="


def tidy_paths(paths: pl.Series, *, ignore_case: bool) -> pl.Series:
    """Paths with one spelling of escapes, slashes and dots, and no session id. A trailing slash is still there."""
    paths = mended(paths.str.replace_all(_SESSION_ID, ""), r"[^ -$&-\[\]-~]", _unescape_path)
    paths = mended(("/" + paths).str.replace_all("//+", "/"), r"/\.\.?(?:/|$)", posixpath.normpath)
    return paths.str.to_lowercase() if ignore_case else paths


def page_names(paths: pl.Series, queries: pl.Series, settings: CleaningSettings, *, ignore_case: bool) -> pl.Series:
    """The names, before grouping, of tidy paths with their queries."""
    bare = "/" + paths.str.replace(_INDEX_FILE, "").str.strip_chars("/")
    kept = _naming_query(paths, queries, kept_parameters(settings))
    kept = kept.str.to_lowercase() if ignore_case else kept
    return (bare + ("?" + kept).fill_null("")).str.slice(0, MAX_NAME_LENGTH).alias("page")


def matches(page: pl.Expr, patterns: Sequence[str]) -> pl.Expr:
    """Whether a page fits any pattern, in which * stands for any text. Case and a trailing slash do not matter."""
    if not patterns:
        return page.is_null() & False
    return page.str.contains("(?is)^(?:" + "|".join(map(_pattern_regex, patterns)) + ")$")


def grouped(page: pl.Expr, groups: Sequence[str]) -> pl.Expr:
    """Each page's first matching pattern, or else the page itself."""
    return pl.coalesce(*(pl.when(matches(page, [group])).then(pl.lit(group)) for group in groups), page)


def _pattern_regex(pattern: str) -> str:
    return ".*".join(map(pl.escape_regex, (_unescape_path(pattern).rstrip("/") or "/").split("*")))


def _naming_query(paths: pl.Series, queries: pl.Series, names: Sequence[str]) -> pl.Series:
    """The parameters that name a page, sorted; null where there are none."""
    name, value = pl.col("name"), pl.col("value")
    pairs = (
        pl.DataFrame({"path": paths, "query": queries})
        .with_row_index()
        .filter(pl.col("query").str.contains(naming_pattern(names)))
    )
    kept = pl.repeat(None, len(paths), dtype=pl.String, eager=True)
    if pairs.is_empty():
        return kept
    pairs = split_parameters(pairs).filter(
        name.is_in(names) | (name.is_in(_FORUM_PARAMETERS) & pl.col("path").str.contains(_FORUM_SCRIPT)),
        # A mail address names a person, not a page.
        ~value.str.contains("^$|@|%40"),
    )
    joined = (
        pairs.select("index", pair=name + "=" + mended(pairs["value"], r"[^ -$&-*,-\[\]-~]", _unescape_value))
        .unique()
        .sort("index", "pair")
        .group_by("index", maintain_order=True)
        .agg(pl.col("pair").str.join("&"))
    )
    return kept.scatter(joined["index"], joined["pair"])


def split_parameters(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each parameter in the `query` column, with its `name`, in lower case, and `value`."""
    pair = pl.col("query").str.splitn("=", 2).struct
    return (
        rows.with_columns(pl.col("query").str.replace_all(";", "&", literal=True).str.split("&"))
        .explode("query")
        .with_columns(name=pair[0].str.to_lowercase(), value=pair[1].fill_null(""))
    )


def mended(texts: pl.Series, pattern: str, mend: Callable[[str], str]) -> pl.Series:
    """Apply a Python function to only those texts that need it."""
    return where(texts, texts.str.contains(pattern), lambda some: pl.Series([*map(mend, some.to_list())]))


def _unescape_path(path: str) -> str:
    return _unescape(path, _PATH_DELIMITER)


def _unescape_value(value: str) -> str:
    return _unescape(value.replace("+", " "), _VALUE_DELIMITER)


def _unescape(text: str, delimiter: re.Pattern[str]) -> str:
    # Apache and nginx log a raw byte as \xHH.
    text = delimiter.sub(lambda found: "%25" + found[1].upper(), text.replace("\\x", "%"))
    text = unicodedata.normalize("NFC", unquote_to_bytes(text).decode(errors="surrogateescape"))
    return _UNPRINTABLE.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", text)
