"""Staff: the queue, and answering customers."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from bot.web.access import STAFF_ONLY, App, Id, Staff
from bot.web.api.fields import ClientId, MessageText, PageSize, Position
from dialogues.handoff import Ticket
from dialogues.states import Move, State

router = APIRouter(prefix="/conversations", tags=["inbox"], dependencies=[STAFF_ONLY])


class AgentReply(BaseModel):
    text: MessageText
    client_id: ClientId = None


class Sent(BaseModel):
    seq: int
    state: State


class Transition(BaseModel):
    event: Literal["take_over", "hand_back", "resolve"]


@router.get("")
def list_conversations(app: App, state: State = "waiting", limit: PageSize = 100, offset: Position = 0) -> list[Ticket]:
    return app.inbox.page(state, limit, offset)


@router.post("/{conversation_id}/replies")
def reply(conversation_id: Id, body: AgentReply, app: App, staff: Staff) -> Sent:
    """A person answers the customer, taking the conversation over if need be."""
    seq = app.agent_says(conversation_id, body.text, staff, body.client_id)
    return Sent(seq=seq, state=app.conversations.get(conversation_id).state)


@router.post("/{conversation_id}/transitions")
def change_state(conversation_id: Id, body: Transition, app: App, staff: Staff) -> Ticket:
    app.move(conversation_id, Move(body.event, staff, "chosen by staff"))
    return app.inbox.get(conversation_id)
