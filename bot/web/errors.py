"""The one place where errors become HTTP statuses."""

import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from bot.errors import DESKHAND_ERRORS, Forbidden, NotSignedIn, TooManyRequests
from dialogues.errors import ConversationChanged, CustomerBlocked, InvalidTransition, UnknownConversation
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
}
log = logging.getLogger(__name__)


def status_of(error: Exception) -> int:
    return STATUSES.get(type(error), 422)


def handle_errors(app: FastAPI) -> None:
    for root in DESKHAND_ERRORS:
        app.add_exception_handler(root, _explained)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(OperationalError, _unavailable)
    app.add_exception_handler(PoolTimeout, _unavailable)


async def _explained(_: Request, error: Exception) -> JSONResponse:
    headers = {"Retry-After": str(error.seconds)} if isinstance(error, TooManyRequests) else None
    return JSONResponse({"detail": str(error)}, status_of(error), headers)


async def _invalid(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    problems = (f"{'.'.join(map(str, each['loc'][1:])) or 'body'}: {each['msg']}" for each in error.errors()[:5])
    return JSONResponse({"detail": "; ".join(problems).replace("Value error, ", "")}, 422)


async def _unavailable(_: Request, error: Exception) -> JSONResponse:
    log.error("The database is unavailable: %s", getattr(error, "orig", error))
    detail = "The database is busy or unavailable. Try again shortly."
    return JSONResponse({"detail": detail}, 503, {"Retry-After": "2"})
