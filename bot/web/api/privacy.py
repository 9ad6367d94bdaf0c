"""Admins: export or erase a customer's data, and set how long conversations are kept."""

from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, StringConstraints

from bot.privacy.exporting import export
from bot.privacy.finding import conversations_of
from bot.privacy.retention import Retention
from bot.services import Services
from bot.web.access import STAFF_ONLY, App
from knowledge_base.errors import NotFound

CustomerName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300, pattern=r"^[^\x00]+$")]
DOWNLOAD = {"Content-Disposition": 'attachment; filename="customer.zip"', "Cache-Control": "no-store"}
router = APIRouter(prefix="/privacy", tags=["privacy"], dependencies=[STAFF_ONLY])


class Customer(BaseModel):
    """In the body, since proxies log addresses."""

    customer: CustomerName
    """An e-mail address, a phone number with its +, a conversation's id, or a key such as `site:42`."""


class Found(BaseModel):
    conversations: list[str]


class Erased(Found):
    finished: bool
    """If false, a copy in Redis or in SQLite's files could not be removed yet. Background work keeps trying."""


@router.post("/search")
def find_customer(body: Customer, app: App) -> Found:
    """The conversations that an export or an erasure would cover."""
    return Found(conversations=conversations_of(app.engine, body.customer))


@router.post("/export", response_class=StreamingResponse, responses={200: {"content": {"application/zip": {}}}})
def export_customer(body: Customer, request: Request, app: App) -> StreamingResponse:
    theirs, file = _audited(body, request, app), TemporaryFile()  # noqa: SIM115
    export(app.engine, theirs, file)
    return StreamingResponse(_read_and_closed(file), media_type="application/zip", headers=DOWNLOAD)


@router.post("/erasure")
def erase_customer(body: Customer, request: Request, app: App) -> Erased:
    """It cannot be undone."""
    theirs = _audited(body, request, app)
    return Erased(conversations=theirs, finished=app.eraser.erase(theirs))


@router.get("/retention")
def read_retention(app: App) -> Retention:
    return app.preferences.get("retention", Retention)


@router.put("/retention", status_code=204)
def set_retention(body: Retention, request: Request, app: App) -> None:
    app.preferences.set("retention", body)
    request.state.changed = f"{body.days} days" if body.days else "keep everything"


def _audited(body: Customer, request: Request, app: Services) -> list[str]:
    """The audit log gets the conversations' random ids, and never what the customer was found by."""
    if not (theirs := conversations_of(app.engine, body.customer)):
        raise NotFound("No conversation belongs to that customer. Check the spelling, or search the inbox.")
    request.state.changed = " ".join(theirs)
    return theirs


def _read_and_closed(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")
