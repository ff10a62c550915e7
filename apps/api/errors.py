"""Every failure is answered as {"detail": "one sentence"}."""

import logging

from django.core.exceptions import BadRequest, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja.errors import AuthenticationError, HttpError, ValidationError

from apps.jobs.runner import DISK_FULL, is_disk_full
from weblogmine.engine.errors import InputError

logger = logging.getLogger(__name__)


def problem(status: int, detail: str) -> JsonResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"detail": detail}, status=status, headers=headers)


def answer(request: HttpRequest, error: object) -> JsonResponse:
    match error:
        case AuthenticationError():
            return problem(401, "Send a token in the header `Authorization: Bearer TOKEN`.")
        case HttpError():
            return problem(error.status_code, error.message)
        case ValidationError():
            return problem(422, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors))
        case Http404():
            return problem(404, "This site has no such item.")
        case InputError() | MultiPartParserError() | SuspiciousOperation() | BadRequest():
            return problem(400, str(error))
        case Exception() if is_disk_full(error):
            return problem(507, DISK_FULL)
    logger.exception("%s %r failed", request.method, request.path)
    return problem(500, "The server failed. Its log has the cause.")
