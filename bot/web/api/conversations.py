"""Customers: one conversation, opened by its token."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel

from bot.reply import Button, Reply, ReplyKind, Source
from bot.services import Services
from bot.web import rate_limits
from bot.web.access import App, Bearer, OwnConversation, has_admin_token
from bot.web.api.fields import ClientId, MessageText, Position
from dialogues.records import Message
from dialogues.states import State
from dialogues.utterance import Role

# A stream also looks for itself this often, in case a notification was lost.
RECHECK_SECONDS = 15
router = APIRouter(prefix="/conversations", tags=["conversations"])


class Started(BaseModel):
    id: str
    token: str


class NewMessage(BaseModel):
    text: MessageText
    client_id: ClientId = None


class TurnResult(BaseModel):
    state: State
    replies: list[Reply]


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

    @classmethod
    def of(cls, message: Message) -> "ShownMessage":
        return cls.model_validate({**(message.reply or {}), **vars(message)})


class Transcript(BaseModel):
    state: State
    messages: list[ShownMessage]


@router.post("", status_code=201)
def start_conversation(request: Request, app: App, bearer: Bearer) -> Started:
    if not has_admin_token(app, bearer):
        rate_limits.count(request, rate_limits.NEW_CONVERSATIONS)
    conversation_id, token = app.conversations.start("web")
    return Started(id=conversation_id, token=token)


@router.post("/{conversation_id}/messages")
def send_message(
    body: NewMessage, conversation: OwnConversation, request: Request, app: App, bearer: Bearer
) -> TurnResult:
    """A repeated `client_id` adds nothing: it waits for or finishes that turn, and returns its result."""
    if not has_admin_token(app, bearer):
        rate_limits.count(request, rate_limits.MESSAGES, conversation)
    seq = app.customer_says(conversation, body.text, body.client_id)
    later = app.conversations.messages(conversation, after=seq)
    replies = [Reply.model_validate(message.reply) for message in later if message.reply_to == seq]
    return TurnResult(state=app.conversations.get(conversation).state, replies=replies)


@router.get("/{conversation_id}/messages")
def list_messages(conversation: OwnConversation, app: App, after: Position = 0) -> Transcript:
    return _transcript(app, conversation, after)


@router.get("/{conversation_id}/events", response_class=EventSourceResponse)
async def follow_conversation(
    conversation: OwnConversation, app: App, after: Position = 0
) -> AsyncIterator[Transcript]:
    """Server-sent events: one at once with the messages past `after`, then one for each change."""
    changed, loop, state = asyncio.Event(), asyncio.get_running_loop(), None
    with app.events.listening(conversation, lambda: loop.call_soon_threadsafe(changed.set)):
        while not app.stopping.is_set():
            changed.clear()
            news = await run_in_threadpool(_transcript, app, conversation, after)
            if news.messages or news.state != state:
                yield news
            state, after = news.state, news.messages[-1].seq if news.messages else after
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), RECHECK_SECONDS)


def _transcript(app: Services, conversation_id: str, after: int) -> Transcript:
    messages = [ShownMessage.of(message) for message in app.conversations.messages(conversation_id, after)]
    return Transcript(state=app.conversations.get(conversation_id).state, messages=messages)
