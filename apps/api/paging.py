from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema

MAX_LIMIT = 1000
Item = TypeVar("Item")


class Window(Schema):
    limit: int = Field(100, ge=1, le=MAX_LIMIT)
    offset: int = Field(0, ge=0, le=2**31)


class Page(Schema, Generic[Item]):
    count: int = Field(description="How many items there are, on all pages together.")
    next: str | None = Field(description="The path of the next page.")
    items: list[Item]


def paged(
    request: HttpRequest,
    window: Window,
    rows: QuerySet[Any],
    convert: Callable[[Any], Any] = list,
    **pinned: int,
) -> dict[str, Any]:
    """`pinned` parameters go into the next page's address, so that a new run cannot shift the pages."""
    count, end = rows.count(), window.offset + window.limit
    query = request.GET.copy()
    for name, value in (pinned | {"offset": end}).items():
        query[name] = str(value)
    following = f"{request.path}?{query.urlencode()}" if end < count else None
    return {"count": count, "next": following, "items": list(convert(rows[window.offset : end]))}
