"""Basket files with a header: order exports, numbered item columns, and a column of ticks for each item."""

import re
from dataclasses import dataclass

import polars as pl

from weblogmine.engine.errors import InputError

# Column names in lower case, letters and digits only, best first.
_ID = "(?:id|no|nr|num|number|ref|reference|key)"
_ORDER = (
    f"(?:sales)?order{_ID}?",
    f"(?:invoice|transaction|trans|txn|basket|receipt|bill|cart|session|visit){_ID}?|tid",
)
_THING = "(?:lineitem|orderitem|item|product|article|page)"
_ITEM = (
    f"{_THING}(?:name|title)?s?",
    f"{_THING}(?:description|desc)",
    f"{_THING}?(?:sku|stockcode)|{_THING}(?:{_ID}|code)",
)
_OTHER = r"(?:order|invoice)?date|quantity|qty|(?:unit)?price|(?:customer|member|user)(?:id|number)"
_TICKED, _UNTICKED = ["1", "1.0", "true", "t", "yes", "y", "x"], ["", "0", "0.0", "false", "f", "no", "n", "?"]
_TITLE_ROWS = 10


@dataclass(frozen=True)
class BasketTable:
    items: pl.Series
    skipped: dict[str, int]
    format: str


def read_basket_table(rows: pl.Series) -> BasketTable | None:
    """Takes rows of cells, none of them blank. None if no header is recognised."""
    for place, header in enumerate(rows.head(_TITLE_ROWS).to_list()):
        names = [re.sub("[^a-z0-9]", "", cell.lower()) for cell in header]
        body = rows.slice(place + 1)
        table = _numbered(header, names, body) or _orders(header, names, body, rows) or _ticks(header, names, body)
        if table:
            return BasketTable(
                table.items, {**table.skipped, "header": place + 1 + table.skipped.get("header", 0)}, table.format
            )
    return None


def _column(names: list[str], patterns: tuple[str, ...]) -> int | None:
    return next((at for pattern in patterns for at, name in enumerate(names) if re.fullmatch(pattern, name)), None)


def _orders(header: list[str], names: list[str], body: pl.Series, rows: pl.Series) -> BasketTable | None:
    # Shopify calls the order's number "Name".
    order = _column(names, (*_ORDER, "name") if "lineitemname" in names else _ORDER)
    item = _column(names, (*_ITEM, "description"))
    known = [header[at] for at in (order, item) if at is not None]
    if not known or _names_items(header, known, rows):
        return None
    if order is None or item is None:
        if _column(names, (_OTHER,)) is not None:
            lacks = "an order (such as order_id)" if order is None else "an item (such as product or sku)"
            raise InputError(f"Its header has no column for {lacks}. Rename that column.")
        return None
    cells = body.list.slice(item, 1)
    if names[item].endswith("s"):
        cells = body.list.slice(item) if item == len(names) - 1 else cells
        cells = cells.list.join(",").str.replace_all(r"\s*[,;|]\s*", ",").str.strip_chars("{}[]").str.split(",")
    elif (body.list.slice(len(header)).list.join("") != "").any():
        row = body.filter(body.list.slice(len(header)).list.join("") != "")[0].to_list()
        raise InputError(f"The row {row!s:.200} has more cells than the header. Quote cells that hold the separator.")
    frame = pl.DataFrame({"order": body.list.get(order, null_on_oob=True).fill_null(""), "items": cells})
    lines = frame.filter(pl.col("order") != header[order])
    whole = lines.filter(pl.col("order") != "", pl.col("items").list.join("") != "")
    if lines.height and whole.is_empty():
        raise InputError(f"No row has both {header[order]} and {header[item]} filled in.")
    baskets = whole.explode("items").group_by("order", maintain_order=True).agg("items")
    return BasketTable(
        baskets["items"], {"header": len(frame) - len(lines), "incomplete": len(lines) - len(whole)}, "orders"
    )


def _names_items(header: list[str], cells: list[str], rows: pl.Series) -> bool:
    """Whether words like "cart" and "product" come up again in other baskets, as column names would not."""
    return any((rows.filter(rows.list.contains(cell)).list.join("\n") != "\n".join(header)).any() for cell in cells)


def _numbered(header: list[str], names: list[str], body: pl.Series) -> BasketTable | None:
    """Item 1, Item 2 and so on, unless those turn out to be the names of items."""
    places = [at for at, name in enumerate(names) if re.fullmatch(f"{_THING}[0-9]+", name)]
    if len(places) < max(2, len(names) - 2) or body.is_empty() or body.list.len().max() > len(header):  # type: ignore[operator]
        return None
    if body.explode().str.contains(f"(?i)^{_THING}[ _-]?[0-9]+$").any():
        return None
    return BasketTable(body.list.gather(places, null_on_oob=True), {}, "csv")


def _ticks(header: list[str], names: list[str], body: pl.Series) -> BasketTable | None:
    first = 1 if not names[0] or _column(names[:1], (*_ORDER, "id")) is not None else 0
    marks = _TICKED + _UNTICKED
    if len(header) - first < 2 or len(body) < 2 or {cell.lower() for cell in header[first:]} & set(marks):
        return None
    if not all(cell.lower() in marks for cell in body[0][first:]) or (body.list.len() != len(header)).any():
        return None
    cells = body.list.slice(first).explode().str.to_lowercase()
    if not cells.is_in(marks).all():
        return None
    places, width = cells.is_in(_TICKED).arg_true(), len(header) - first
    ticked = pl.DataFrame({"row": places // width, "items": pl.Series(header[first:]).gather(places % width)})
    items = ticked.group_by("row", maintain_order=True).agg("items")["items"]
    return BasketTable(items, {"blank": len(body) - len(items)}, "matrix")
