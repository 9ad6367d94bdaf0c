"""Customers: what they can do in their conversation besides writing."""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile
from pydantic import BaseModel, Field

from bot.pictures import as_jpeg
from bot.web import rate_limits
from bot.web.access import App, Id, OwnConversation
from bot.web.admission import ADMITTED
from bot.web.api.fields import LARGEST_NUMBER, ClientId, RowNumber
from dialogues.attachments import Upload
from dialogues.customers import LONGEST_TEXT

Thumb = Literal["up", "down"]
THUMBS: dict[Thumb | None, int] = {"up": 1, "down": -1}
PICTURE_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
router = APIRouter(prefix="/{conversation_id}")


def _changing(conversation: OwnConversation, request: Request, app: App) -> Iterator[str]:
    """The caller's conversation. Those who follow it are told once the change is made."""
    rate_limits.count(request, rate_limits.ACTIONS, conversation)
    yield conversation
    app.events.publish(conversation)


Changing = Annotated[str, Depends(_changing)]


class Thumbed(BaseModel):
    thumb: Thumb | None


class Rating(BaseModel):
    rating: int = Field(ge=1, le=5)
    comment: str = Field("", max_length=LONGEST_TEXT)


class Ending(BaseModel):
    solved: bool | None = None


class Address(BaseModel):
    email: str | None = Field(max_length=254)


class Seen(BaseModel):
    seq: int = Field(ge=0, le=LARGEST_NUMBER)


class Sent(BaseModel):
    seq: int


@router.post("/messages/{seq}/thumb", status_code=204)
def thumb_reply(seq: RowNumber, body: Thumbed, conversation: Changing, app: App) -> None:
    """Null takes it back."""
    app.desk.customers.thumb(conversation, seq, THUMBS.get(body.thumb))


@router.post("/end", status_code=204)
def end_conversation(body: Ending, conversation: Changing, app: App) -> None:
    """`solved` is the customer's own verdict, which may also follow later."""
    app.desk.customers.end(conversation, body.solved)


@router.post("/rating", status_code=204)
def rate_conversation(body: Rating, conversation: Changing, app: App) -> None:
    app.desk.customers.rate(conversation, body.rating, body.comment)


@router.post("/email", status_code=204)
def leave_email(body: Address, conversation: Changing, app: App) -> None:
    """Replies that the customer does not see are sent there. Null withdraws it."""
    app.desk.customers.leave_email(conversation, body.email or None)


@router.post("/seen", status_code=204)
def mark_seen(body: Seen, conversation: OwnConversation, app: App) -> None:
    """Replies up to `seq` were on the customer's screen, and need no e-mail."""
    app.desk.customers.mark_seen(conversation, body.seq)


@router.post("/pictures", status_code=201, dependencies=[ADMITTED])
def send_picture(
    file: UploadFile,
    conversation: OwnConversation,
    request: Request,
    app: App,
    client_id: Annotated[ClientId, Form()] = None,
) -> Sent:
    """A JPEG, PNG, WebP or GIF of at most 10 MB, for a person to look at. It is stored as a JPEG."""
    rate_limits.count(request, rate_limits.PICTURES)
    name = f"{(file.filename or 'picture').rsplit('.', 1)[0]}.jpg"
    return Sent(seq=app.customer_says(conversation, "", client_id, [Upload(name, as_jpeg(file.file.read()))]))


@router.get("/pictures/{picture_id}", response_class=Response)
def get_picture(picture_id: Id, conversation: OwnConversation, app: App) -> Response:
    picture = app.desk.customers.attachment(conversation, picture_id)
    return Response(picture.content, headers=PICTURE_HEADERS, media_type=picture.content_type)
