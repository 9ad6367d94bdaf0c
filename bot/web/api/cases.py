"""Admins: the regression cases."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from bot.learning.cases import Case, Expectation
from bot.web.access import STAFF_ONLY, App, Staff
from bot.web.api.fields import EarlierMessages, MessageText, Number, PageSize, Position
from knowledge_base.faq.entries import LONGEST_ANSWER, check_characters

router = APIRouter(tags=["learning"], dependencies=[STAFF_ONLY])


class NewCase(BaseModel, extra="forbid"):
    question: MessageText
    history: EarlierMessages = []
    expect: Expectation = "says"
    text: str = Field("", max_length=LONGEST_ANSWER, description="The words to say or avoid, or the intent's name.")


@router.get("/cases")
def list_cases(app: App, limit: PageSize = 100, offset: Position = 0) -> list[Case]:
    """Newest first, each with its last result."""
    return app.learning.cases.page(limit, offset)


@router.post("/cases", status_code=201)
def add_case(body: NewCase, app: App, staff: Staff) -> Case:
    check_characters(body.question, body.text, *(said.text for said in body.history))
    history, cases = [said.model_dump() for said in body.history], app.learning.cases
    return cases.run(cases.add(body.question, body.expect, body.text.strip(), staff, history))


@router.post("/cases/{case_id}/run")
def run_case(case_id: Number, app: App) -> Case:
    return app.learning.cases.run(case_id)


@router.delete("/cases/{case_id}", status_code=204)
def delete_case(case_id: Number, app: App) -> None:
    app.learning.cases.remove(case_id)
