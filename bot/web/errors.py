"""The one place where errors become HTTP statuses."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from bot.errors import DESKHAND_ERRORS, Forbidden, NotSignedIn, Overloaded, TooManyRequests, TryLater
from bot.outages import FULL, outage_of
from dialogues.errors import ConversationChanged, CustomerBlocked, InvalidTransition, UnknownConversation
from dialogues.outages import OUTAGES
from knowledge_base.errors import DocumentTooLarge, NotFound, UnknownDocument, UnsupportedDocument

STATUSES: dict[type[Exception], int] = {
    NotSignedIn: 401,
    Forbidden: 403,
    CustomerBlocked: 403,
    UnknownConversation: 404,
    UnknownDocument: 404,
    NotFound: 404,
    InvalidTransition: 409,
    ConversationChanged: 409,
    DocumentTooLarge: 413,
    UnsupportedDocument: 415,
    TooManyRequests: 429,
    Overloaded: 503,
}
log = logging.getLogger(__name__)


def status_of(error: Exception) -> int:
    return STATUSES.get(type(error), 422)


def headers_of(error: object) -> dict[str, str]:
    return {"Retry-After": str(error.seconds)} if isinstance(error, TryLater) else {}


def handle_errors(app: FastAPI) -> None:
    for root in DESKHAND_ERRORS:
        app.add_exception_handler(root, _explained)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(HTTPException, _refused)
    for outage in OUTAGES:
        app.add_exception_handler(outage, _unavailable)


async def _explained(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, status_of(error), headers_of(error))


async def _invalid(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    problems = (f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {each['msg']}" for each in error.errors()[:5])
    return JSONResponse({"detail": "; ".join(problems).replace("Value error, ", "")}, 422)


async def _refused(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    # FastAPI calls it a bad body when an upload finds no room on the disk.
    if error.__cause__ and outage_of(error.__cause__) is FULL:
        return await _unavailable(request, error.__cause__)
    return await http_exception_handler(request, error)


async def _unavailable(_: Request, error: BaseException) -> JSONResponse:
    outage = outage_of(error)
    log.error("%s (%s)", outage.detail, error)
    return JSONResponse({"detail": outage.detail}, 503, {"Retry-After": str(outage.retry_seconds)})
