"""Customers: one conversation, opened by its token."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, Field

from bot.decision import Caller
from bot.errors import NotSignedIn
from bot.identity import Identities, customer_key, resume
from bot.phrases import PERSON_BUTTON, SMALL_TALK
from bot.reply import Button, Reply, ReplyKind, Source
from bot.routing import HANDOFF_INTENTS, LEAST_INTENT_SCORE
from bot.services import Services
from bot.web import rate_limits
from bot.web.access import App, Bearer, Id, OwnConversation, has_admin_token, own_conversation
from bot.web.api import customer_actions
from bot.web.api.customer_actions import THUMBS, Thumb
from bot.web.api.fields import ClientId, MessageText, Position
from dialogues.errors import UnknownConversation
from dialogues.outages import OUTAGES
from dialogues.records import Message
from dialogues.states import State
from dialogues.utterance import Role

# Under overload a longer message is taken for a question unread, which keeps its refusal cheap.
LONGEST_SMALL_TALK = 40
router = APIRouter(prefix="/conversations", tags=["conversations"])
router.include_router(customer_actions.router)


class Visitor(BaseModel):
    user_token: str | None = Field(None, max_length=4_000, pattern=r"^[ -~]*$")
    """For a signed-in customer: a JWT that the site has signed with the identity secret."""


class Started(BaseModel):
    id: str
    token: str


class NewMessage(BaseModel):
    text: MessageText
    client_id: ClientId = None
    page: str = ""
    """The address of the page that the customer is on, for agents."""
    page_title: str = ""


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


@router.post("", status_code=201)
def start_conversation(request: Request, app: App, bearer: Bearer, body: Visitor | None = None) -> Started:
    if not has_admin_token(app, bearer):
        rate_limits.count(request, rate_limits.NEW_CONVERSATIONS)
    if body and body.user_token:
        identities = Identities(app.preferences)
        identity = identities.verified(body.user_token)
        conversation_id, _ = app.conversations.start("web", customer_key(identity), identity)
        return Started(id=conversation_id, token=identities.pass_for(conversation_id))
    conversation_id, token = app.conversations.start("web")
    return Started(id=conversation_id, token=token)


@router.post("/resume")
def resume_conversation(body: Visitor, app: App) -> Started | None:
    """A signed-in customer's latest conversation, with a token that lasts 12 hours; null if they have none."""
    identities = Identities(app.preferences)
    conversation_id = resume(app.engine, identities.verified(body.user_token)) if body.user_token else None
    return Started(id=conversation_id, token=identities.pass_for(conversation_id)) if conversation_id else None


def _written_to(request: Request, conversation_id: Id, app: App, bearer: Bearer) -> str:
    conversation = own_conversation(request, conversation_id, app, bearer)
    if not has_admin_token(app, bearer):
        rate_limits.count(request, rate_limits.MESSAGES, conversation)
    return conversation


@router.post("/{conversation_id}/messages")
async def send_message(
    body: NewMessage, conversation: Annotated[str, Depends(_written_to)], request: Request, app: App
) -> TurnResult:
    """A repeated `client_id` adds nothing: it waits for or finishes that turn, and returns its result.

    After a 429 or a 503, send the message again with the same `client_id`, once `Retry-After` has passed.
    """
    async with request.app.state.admission.turn(
        rate_limits.address_of(request), lambda: run_in_threadpool(_needs_no_document, app, conversation, body.text)
    ):
        return await run_in_threadpool(_turn, app, conversation, body)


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


def _turn(app: Services, conversation_id: str, body: NewMessage) -> TurnResult:
    app.desk.customers.report_page(conversation_id, body.page, body.page_title)
    seq = app.customer_says(conversation_id, body.text, body.client_id)
    later = app.conversations.messages(conversation_id, after=seq)
    replies = [Reply.model_validate(message.reply) for message in later if message.reply_to == seq]
    return TurnResult(state=app.conversations.get(conversation_id).state, replies=replies)


def _needs_no_document(app: Services, conversation_id: str, text: str) -> bool:
    if text == PERSON_BUTTON or app.conversations.get(conversation_id).state in ("waiting", "agent"):
        return True
    if len(text) > LONGEST_SMALL_TALK:
        return False
    heard = app.router.hear(text, [], {}, Caller())
    best = app.intents.route(heard.question, heard.vector)
    return best.confidence >= LEAST_INTENT_SCORE and best.intent in (*SMALL_TALK, *HANDOFF_INTENTS)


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
