from datetime import datetime
from typing import IO, Any, cast

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from apps.api.auth import WRITE, site_of
from apps.api.paging import Page, Window, paged
from apps.logs.models import LogFile
from apps.logs.services import add_file
from weblogmine.engine.errors import InputError

router = Router(tags=["Files"])

_BYTES = {"type": "string", "format": "binary"}
_RAW = {"application/octet-stream": {"schema": _BYTES}}
_FORM = {"multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BYTES}}}}


class File(Schema):
    id: int
    name: str
    size: int
    uploaded: datetime
    state: LogFile.State
    error: str
    format: str
    first_request: datetime | None
    last_request: datetime | None
    lines: int
    page_views: int
    skipped: dict[str, int]


class Upload(Schema):
    new: bool = Field(description="False if the site already had a file with this content.")
    file: File


class UploadOptions(Schema):
    baskets: bool | None = Field(None, description="One transaction a line. By default, whatever the site holds.")
    mine: bool = Field(True, description="Start a run once the file has been read.")


@router.put(
    "/uploads/{name}",
    auth=WRITE,
    response={202: Upload},
    summary="Upload the body as one file",
    openapi_extra={"requestBody": {"required": True, "content": _RAW}},
)
def upload(request: HttpRequest, name: str, options: Query[UploadOptions]) -> Status[Any]:
    """Plain or compressed. It is read in the background: watch the file's `state`. A repeat changes nothing."""
    return Status(202, _add_body(request, name, options))


@router.post(
    "/files",
    auth=WRITE,
    response={202: list[Upload]},
    summary="Upload a form of files, or the body as one",
    openapi_extra={"requestBody": {"required": True, "content": _FORM | _RAW}},
)
def add_files(request: HttpRequest, options: Query[UploadOptions], name: str = "upload.log") -> Status[Any]:
    """A form's fields may have any names. `name` is for a raw body."""
    if request.content_type != "multipart/form-data":
        return Status(202, [_add_body(request, name, options)])
    parts = [part for _, parts in request.FILES.lists() for part in parts]
    if not parts:
        raise InputError("The form holds no file. With curl, write -F file=@access.log.")
    return Status(202, [_add(request, part.name or name, cast(IO[bytes], part), options) for part in parts])


def _add_body(request: HttpRequest, name: str, options: UploadOptions) -> dict[str, Any]:
    # A server that cannot pass on a chunked body gives no length, and the log would be lost without a word.
    length = request.headers.get("Content-Length", "")
    if not length.isdecimal():
        raise InputError(f"{name}: the request has no body, or none of known length.")
    return _add(request, name, cast(IO[bytes], request), options)


def _add(request: HttpRequest, name: str, stream: IO[bytes], options: UploadOptions) -> dict[str, Any]:
    site = site_of(request)
    baskets = site.holds_baskets if options.baskets is None else options.baskets
    try:
        file, new = add_file(site, name=name, stream=stream, baskets=baskets, mine=options.mine)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return {"new": new, "file": file}


@router.get("/files", response=Page[File], summary="List files, newest first")
def files(request: HttpRequest, window: Query[Window]) -> dict[str, Any]:
    found = site_of(request).files.defer("summary").order_by("-id")
    return paged(request, window, found.count(), found[window.rows])


@router.get("/files/{int:file_id}", response=File, summary="Watch one file")
def file(request: HttpRequest, file_id: int) -> LogFile:
    return get_object_or_404(site_of(request).files, id=file_id)
