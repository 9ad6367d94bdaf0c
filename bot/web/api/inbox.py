"""Staff: the queue, and answering customers."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from bot.desk.suggestions import Suggestion, suggest
from bot.errors import Refused
from bot.web.access import ANY_STAFF, Agent, App, Id
from bot.web.api.fields import ClientId, MessageText, PageSize, Position, RowNumber
from dialogues.handoff import Ticket
from dialogues.states import Move, State
from knowledge_base.errors import NotFound

Words = Annotated[str, Query(max_length=200)]
router = APIRouter(prefix="/conversations", tags=["inbox"], dependencies=[ANY_STAFF])


class AgentReply(BaseModel):
    text: MessageText
    client_id: ClientId = None
    may_take: bool = True
    """If false, the reply is refused while another agent has the conversation."""


class Sent(BaseModel):
    seq: int
    state: State


class Transition(BaseModel):
    event: Literal["take_over", "release", "hand_back", "resolve"]


class Transfer(BaseModel):
    to: str
    """An active member of staff's e-mail address."""


class Note(BaseModel):
    text: MessageText


class Block(BaseModel):
    blocked: bool


@router.get("")
def list_conversations(
    app: App, state: State = "waiting", q: Words = "", limit: PageSize = 100, offset: Position = 0
) -> list[Ticket]:
    """With `q`, searches all conversations, whatever their state."""
    return app.inbox.search(q, limit, offset) if q.strip() else app.inbox.page(state, limit, offset)


@router.post("/{conversation_id}/replies")
def reply(conversation_id: Id, body: AgentReply, app: App, staff: Agent) -> Sent:
    """A person answers the customer, taking the conversation over if need be."""
    seq = app.agent_says(conversation_id, body.text, staff, body.client_id, body.may_take)
    return Sent(seq=seq, state=app.conversations.get(conversation_id).state)


@router.post("/{conversation_id}/transitions")
def change_state(conversation_id: Id, body: Transition, app: App, staff: Agent) -> Ticket:
    """Of two who take over at once, one gets 409."""
    app.move(conversation_id, Move(body.event, staff, "chosen by staff", "staff"))
    return app.inbox.get(conversation_id)


@router.post("/{conversation_id}/transfers")
def transfer_conversation(conversation_id: Id, body: Transfer, app: App, staff: Agent) -> Ticket:
    if body.to not in [account.email for account in app.accounts.active()]:
        raise Refused("No active member of staff has that address.")
    app.move(conversation_id, Move("transfer", staff, "chosen by staff", "staff", to=body.to))
    return app.inbox.get(conversation_id)


@router.post("/{conversation_id}/notes", status_code=204)
def add_note(conversation_id: Id, body: Note, app: App, staff: Agent) -> None:
    """Only staff ever see it."""
    app.desk.margin.add_note(conversation_id, staff, body.text)


@router.put("/{conversation_id}/block", status_code=204)
def block_or_unblock_customer(conversation_id: Id, body: Block, app: App, staff: Agent) -> None:
    app.desk.announce(app.inbox.block(conversation_id, body.blocked, staff))


@router.post("/{conversation_id}/drafts/{seq}/approval", status_code=204)
def approve_draft(conversation_id: Id, seq: RowNumber, app: App, staff: Agent) -> None:
    """`seq` is the number of the customer's message."""
    app.turns.approve(conversation_id, seq, staff)


@router.delete("/{conversation_id}/drafts/{seq}", status_code=204)
def discard_draft(conversation_id: Id, seq: RowNumber, app: App) -> None:
    app.desk.margin.discard(conversation_id, seq)


@router.get("/{conversation_id}/messages/{seq}/suggestion")
def suggest_reply(conversation_id: Id, seq: RowNumber, app: App) -> Suggestion:
    conversation = app.conversations.get(conversation_id)
    if app.desk.mode(conversation.channel) == "people":
        raise Refused("This channel is for people only, so the bot does not read its messages.")
    for message in app.conversations.messages(conversation_id, after=seq - 1)[:1]:
        if message.role == "customer" and message.text:
            return suggest(app.router, app.conversations, conversation, message)
    raise NotFound("The customer wrote no message with that number.")


@router.get("/{conversation_id}/files/{attachment_id}", response_class=Response)
def download_attachment(conversation_id: Id, attachment_id: Id, app: App) -> Response:
    upload = app.desk.customers.attachment(conversation_id, attachment_id)
    disposition = "inline" if upload.is_picture else "attachment"
    headers = {
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(upload.name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, max-age=3600",
    }
    return Response(upload.content, headers=headers, media_type=upload.content_type)
