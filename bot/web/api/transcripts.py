"""A conversation as its customer sees it, at once or as a stream of changes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel

from bot.errors import NotSignedIn
from bot.reply import Button, ReplyKind, Source
from bot.services import Services
from bot.web import rate_limits
from bot.web.access import App, Bearer, OwnConversation, own_conversation
from bot.web.api.customer_actions import THUMBS, Thumb
from bot.web.api.fields import Position
from dialogues.errors import UnknownConversation
from dialogues.outages import OUTAGES
from dialogues.records import Message
from dialogues.states import State
from dialogues.utterance import Role

router = APIRouter()


class ShownMessage(BaseModel):
    seq: int
    role: Role
    text: str
    """Markdown from the bot; plain text from people."""
    client_id: str | None
    created_at: float
    kind: ReplyKind | None = None
    sources: list[Source] = []
    buttons: list[Button] = []
    pictures: list[str] = []
    thumb: Thumb | None = None

    @classmethod
    def of(cls, message: Message) -> "ShownMessage":
        thumb = next((name for name, value in THUMBS.items() if value == message.thumb), None)
        pictures = [each["id"] for each in message.attachments or []]
        return cls.model_validate({**(message.reply or {}), **vars(message), "thumb": thumb, "pictures": pictures})


class Wait(BaseModel):
    text: str
    """What wait to expect."""
    offers_email: bool
    offers_bot: bool


class Transcript(BaseModel):
    state: State
    messages: list[ShownMessage]
    wait: Wait | None
    """While the customer has a place in the queue, even if they are talking to the bot meanwhile."""
    email: str | None
    solved: bool | None
    rating: int | None
    has_comment: bool


@router.get("/{conversation_id}/messages")
def list_messages(conversation: OwnConversation, app: App, after: Position = 0) -> Transcript:
    return _transcript(app, conversation, after)


async def _alarm(conversation: OwnConversation, request: Request) -> AsyncIterator[asyncio.Event]:
    """A dependency, so that a stream is refused before its answer starts."""
    is_staff = hasattr(request.state, "staff")
    with request.app.state.streams.following(conversation, rate_limits.address_of(request), is_staff) as alarm:
        yield alarm


@router.get("/{conversation_id}/events", response_class=EventSourceResponse)
async def follow_conversation(
    conversation: OwnConversation,
    changed: Annotated[asyncio.Event, Depends(_alarm)],
    request: Request,
    app: App,
    bearer: Bearer,
    after: Position = 0,
) -> AsyncIterator[Transcript]:
    """Server-sent events: one at once with the messages past `after`, then one for each change."""

    def look(after: int) -> Transcript:
        own_conversation(request, conversation, app, bearer)  # A stream must not outlast its caller's access.
        return _transcript(app, conversation, after)

    told = None
    with suppress(NotSignedIn, UnknownConversation, *OUTAGES):  # The client connects again, and is told why.
        while not app.stopping.is_set():
            changed.clear()
            news = await request.app.state.streams.look(look, after)
            standing = news.model_dump(exclude={"messages"})
            if news.messages or standing != told:
                yield news
            told, after = standing, news.messages[-1].seq if news.messages else after
            await changed.wait()


def _transcript(app: Services, conversation_id: str, after: int) -> Transcript:
    conversation = app.conversations.get(conversation_id)
    # None that came after the conversation was read, so that the state and the messages agree.
    later = app.conversations.messages(conversation_id, after) if conversation.last_seq > after else []
    messages = [ShownMessage.of(message) for message in later if message.seq <= conversation.last_seq]
    outlook = app.desk.outlook(conversation) if conversation.in_queue else None
    return Transcript(
        state=conversation.state,
        messages=messages,
        wait=Wait.model_validate(outlook, from_attributes=True) if outlook else None,
        email=conversation.email,
        solved=conversation.confirmed,
        rating=conversation.rating,
        has_comment=bool(conversation.rating_comment),
    )
