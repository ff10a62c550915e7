from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from django.http import HttpRequest
from ninja import Field, Schema

MAX_LIMIT = 1000
Item = TypeVar("Item")


class Window(Schema):
    limit: int = Field(100, ge=1, le=MAX_LIMIT)
    offset: int = Field(0, ge=0, le=2**31)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Page(Schema, Generic[Item]):
    count: int = Field(description="How many items there are, on all pages together.")
    next: str | None = Field(description="The path of the next page.")
    items: list[Item]


def paged(request: HttpRequest, window: Window, count: int, items: Iterable[Any], **pinned: int) -> dict[str, Any]:
    """`pinned` parameters go into the next page's address, so that a new run cannot shift the pages."""
    query = request.GET.copy()
    for name, value in (pinned | {"offset": window.rows.stop}).items():
        query[name] = str(value)
    following = f"{request.path}?{query.urlencode()}" if window.rows.stop < count else None
    return {"count": count, "next": following, "items": list(items), **pinned}
