"""Customers: starting a conversation, and writing to it with its token."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from bot.decision import Caller
from bot.identity import Identities, customer_key, resume
from bot.phrases import PERSON_BUTTON, SMALL_TALK
from bot.reply import Reply
from bot.routing import HANDOFF_INTENTS, LEAST_INTENT_SCORE
from bot.services import Services
from bot.web import rate_limits
from bot.web.access import App, Bearer, Id, has_admin_token, own_conversation
from bot.web.api import customer_actions, transcripts
from bot.web.api.fields import ClientId, MessageText
from dialogues.states import State

# Under overload a longer message is taken for a question unread, which keeps its refusal cheap.
LONGEST_SMALL_TALK = 40
router = APIRouter(prefix="/conversations", tags=["conversations"])
router.include_router(customer_actions.router)
router.include_router(transcripts.router)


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
