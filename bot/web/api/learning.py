"""Staff: open questions and wrong replies, and what is published or blocked because of them."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from bot.errors import Refused
from bot.learning.cases import Case
from bot.learning.groups import Group
from bot.learning.teaching import Draft
from bot.web.access import ANY_STAFF, STAFF_ONLY, Agent, App, Id, Staff
from bot.web.api.fields import Number, PageSize, Position
from bot.web.api.intents import IntentName, Phrase
from knowledge_base.search.blocks import Block

REPLY = "/conversations/{conversation_id}/messages/{seq}"
router = APIRouter(tags=["learning"], dependencies=[ANY_STAFF])


class Answer(BaseModel, extra="forbid"):
    questions: list[Phrase] = Field(min_length=1, max_length=100)
    answer: str
    replaces: int | None = Field(None, description="An FAQ entry to give this answer and these wordings to.")


class Examples(BaseModel, extra="forbid"):
    questions: list[Phrase] = Field(min_length=1, max_length=100)
    intent: IntentName


class Dismissal(BaseModel, extra="forbid"):
    dismissed: bool


class Drafted(BaseModel):
    group: Group
    drafts: list[Draft]


class Published(BaseModel):
    entry_id: int | None = None
    case: Case


@router.get("/learning/groups")
def list_groups(app: App, dismissed: bool = False, limit: PageSize = 50, offset: Position = 0) -> list[Group]:
    """Declined, thumbed-down and handed-off questions, grouped by meaning. The most asked come first."""
    return app.learning.groups.page(limit, offset, dismissed)


@router.get("/learning/groups/{group_id}")
def get_group(group_id: Number, app: App) -> Drafted:
    return Drafted(group=app.learning.groups.get(group_id), drafts=app.learning.teacher.drafts(group_id))


@router.patch("/learning/groups/{group_id}", status_code=204, dependencies=[STAFF_ONLY])
def dismiss_or_restore_group(group_id: Number, body: Dismissal, app: App) -> None:
    app.learning.groups.dismiss(group_id, body.dismissed)


@router.post("/learning/groups/{group_id}/faq", status_code=201)
def publish_answer(group_id: Number, body: Answer, app: App, staff: Staff) -> Published:
    """Makes an FAQ entry and a test case. Refused while the text has a mask in it."""
    app.learning.groups.get(group_id)
    entry_id, case = app.learning.teacher.publish_answer(body.questions, body.answer, staff, body.replaces)
    app.learning.groups.settle(group_id)
    return Published(entry_id=entry_id, case=case)


@router.post("/learning/groups/{group_id}/intent", status_code=201)
def publish_examples(group_id: Number, body: Examples, app: App, staff: Staff) -> Published:
    """Adds examples to an intent, and makes a test case."""
    app.learning.groups.get(group_id)
    case = app.learning.teacher.publish_examples(body.questions, body.intent, staff)
    app.learning.groups.settle(group_id)
    return Published(case=case)


@router.post(f"{REPLY}/wrong", status_code=201)
def mark_reply_wrong(conversation_id: Id, seq: Number, app: App, agent: Agent) -> Case:
    """Makes a test case that fails until the bot says something else. Customers see no change."""
    return app.learning.teacher.mark_wrong(conversation_id, seq, agent)


@router.post(f"{REPLY}/correction", status_code=201)
def correct_reply(conversation_id: Id, seq: Number, body: Answer, app: App, staff: Staff) -> Published:
    """Makes an FAQ entry, which wins over the documents. Its test case replaces the one from marking the reply."""
    app.learning.teacher.said(conversation_id, seq)
    entry_id, case = app.learning.teacher.publish_answer(body.questions, body.answer, staff, body.replaces)
    if marked := app.learning.cases.of_reply(conversation_id, seq):
        app.learning.cases.remove(marked.id)
    return Published(entry_id=entry_id, case=case)


@router.post(f"{REPLY}/sources/{{at}}/block", status_code=201)
def block_passage(conversation_id: Id, seq: Number, at: Number, app: App, staff: Staff) -> Published:
    """Blocks the quote of the reply's source number `at`, counted from 0, and marks the reply wrong."""
    sources = app.learning.teacher.said(conversation_id, seq).reply.sources
    if at >= len(sources) or sources[at].version is None:
        raise Refused("Only a passage of a document can be blocked. Edit an FAQ entry, a product or a notice instead.")
    app.search.blocks.add(sources[at].document, sources[at].title, sources[at].quote, staff)
    return Published(case=app.learning.teacher.mark_wrong(conversation_id, seq, staff))


@router.get("/blocks", dependencies=[STAFF_ONLY])
def list_blocks(app: App) -> list[Block]:
    return app.search.blocks.all()


@router.delete("/blocks/{block_id}", status_code=204, dependencies=[STAFF_ONLY])
def unblock_passage(block_id: Number, app: App) -> None:
    app.search.blocks.remove(block_id)
