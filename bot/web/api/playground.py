"""Staff: try the bot, or its reader alone, without storing anything."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from bot.decision import Caller
from bot.phrases import recalled
from bot.reader.decoding import Kind
from bot.reply import Reply
from bot.web.access import STAFF_ONLY, App
from bot.web.api.fields import EarlierMessages, MessageText

LONGEST_PASSAGE = 50_000
router = APIRouter(tags=["playground"], dependencies=[STAFF_ONLY])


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


@router.post("/ask")
def ask(body: Trial, app: App) -> Reply:
    """The same routing as a live turn."""
    history = [recalled(said.role, said.text) for said in body.history]
    return app.router.decide(body.question, history, {}, Caller(is_staff=body.as_staff)).reply


@router.post("/read")
def read(body: PassageQuestion, app: App) -> Read:
    """`passage[start:end]` is the answer, or the evidence for a yes or no."""
    history = [recalled(said.role, said.text) for said in body.history]
    reading = app.models.reader.read(body.passage, body.question, history)
    start, end = (0, 0) if reading.kind == "unknown" else (reading.start, reading.end)
    return Read(kind=reading.kind, start=start, end=end, confidence=reading.confidence)
