"""Staff: try the bot, or its reader alone, without storing anything."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from bot.decision import Caller
from bot.generator import Offer
from bot.learning.explaining import Explanation, explained
from bot.phrases import recalled
from bot.reader.decoding import Kind
from bot.reply import Reply, ReplyKind
from bot.web.access import ANY_STAFF, STAFF_ONLY, App
from bot.web.admission import ADMITTED
from bot.web.api.fields import LONGEST_MESSAGE, EarlierMessages, MessageText, Said
from dialogues.flows.state import State
from dialogues.history import KEPT_UTTERANCES
from dialogues.utterance import Utterance

LONGEST_PASSAGE, LONGEST_SAID = 50_000, 4 * LONGEST_MESSAGE
router = APIRouter(tags=["playground"], dependencies=[ANY_STAFF, ADMITTED])


class Question(BaseModel):
    question: MessageText
    history: EarlierMessages = []


class Trial(Question):
    as_staff: bool = Field(False, description="Answer from drafts and staff-only sources too.")


class PassageQuestion(Question):
    passage: str = Field(max_length=LONGEST_PASSAGE)


class Read(BaseModel):
    kind: Kind
    start: int
    end: int
    confidence: float


class Spoken(Said):
    kind: ReplyKind | None = None


class Memory(BaseModel):
    """It comes back from the client, so what the routes rely on is checked."""

    model_config = ConfigDict(extra="allow")

    offers: list[Offer] = []
    faq: dict[str, int] = {}
    notices: list[str] = []
    flows: State = Field(default_factory=State)


class Carried(BaseModel):
    history: list[Spoken] = Field([], max_length=KEPT_UTTERANCES)
    memory: Memory = Field(default_factory=Memory)


class Attempt(BaseModel):
    text: MessageText
    state: Carried = Field(default_factory=Carried, description="From the last answer, unchanged.")
    as_staff: bool = Field(False, description="Answer from drafts and staff-only sources too.")


class Outcome(BaseModel):
    replies: list[Reply]
    why: Explanation
    state: dict[str, Any]


@router.post("/ask")
def ask(body: Trial, app: App) -> Reply:
    """The same routing as a live turn."""
    history = [recalled(said.role, said.text) for said in body.history]
    return app.router.decide(body.question, history, {}, Caller(is_staff=body.as_staff)).reply


@router.post("/playground")
def try_message(body: Attempt, app: App) -> Outcome:
    """A turn with memory, so that buttons and flows work, and with its reasons. Nothing is stored; no action runs."""
    history = [Utterance(said.role, said.text, said.kind) for said in body.state.history]
    memory = body.state.memory.model_dump(mode="json", exclude_unset=True)
    decision = app.router.decide(body.text, history, memory, Caller(is_staff=body.as_staff))
    said = [Spoken(role="bot", text=reply.text[:LONGEST_SAID], kind=reply.kind) for reply in decision.replies]
    kept = [*body.state.history, Spoken(role="customer", text=body.text), *said][-KEPT_UTTERANCES:]
    why = explained(decision, app.voice.current().boldness or app.settings.boldness)
    state = {"history": [each.model_dump() for each in kept], "memory": decision.memory}
    return Outcome(replies=decision.replies, why=why, state=state)


@router.post("/read", dependencies=[STAFF_ONLY])
def read(body: PassageQuestion, app: App) -> Read:
    """`passage[start:end]` is the answer, or the evidence for a yes or no."""
    history = [recalled(said.role, said.text) for said in body.history]
    reading = app.models.reader.read(body.passage, body.question, history)
    start, end = (0, 0) if reading.kind == "unknown" else (reading.start, reading.end)
    return Read(kind=reading.kind, start=start, end=end, confidence=reading.confidence)
