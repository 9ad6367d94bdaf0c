"""Regression cases: stored questions, each with what must or must not be said to it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Engine, delete, func, insert, select, update

from bot.database import upsert_into
from bot.decision import Caller
from bot.errors import Refused
from bot.faq.answers import as_quote
from bot.intents.classifier import BUILT_IN
from bot.learning.tables import cases
from bot.phrases import recalled
from bot.routing import Router
from dialogues.cards import without_cards
from knowledge_base.errors import NotFound
from knowledge_base.wording import padded_words

Expectation = Literal["says", "avoids", "declines", "intent"]
EXPECTATIONS: dict[Expectation, str] = {
    "says": "Says",
    "avoids": "Does not say",
    "declines": "Gives no answer",
    "intent": "Has the intent",
}
MISSING = "There is no such test case. It may have been deleted."


@dataclass(frozen=True)
class Case:
    id: int
    question: str
    history: list[dict[str, Any]]
    """Each has `role` and `text`."""
    expect: Expectation
    text: str
    """The words to say or avoid, or the intent's name. With none to say, any answer will do."""
    author: str
    conversation_id: str | None
    seq: int | None
    passed: bool | None
    got: str | None
    ran_at: float | None

    @property
    def wanted(self) -> str:
        """The expectation in words, to stand before `text`."""
        return "Gives an answer" if self.expect == "says" and not self.text else EXPECTATIONS[self.expect]


class Cases:
    def __init__(self, engine: Engine, router: Router) -> None:
        self._engine, self._router = engine, router

    def page(self, limit: int | None = None, offset: int = 0) -> list[Case]:
        """Newest first."""
        return self._found(limit=limit, offset=offset)

    def marked(self, limit: int, offset: int = 0) -> list[Case]:
        """Those made by marking a reply wrong."""
        return self._found(cases.c.seq.is_not(None), limit=limit, offset=offset)

    def of_reply(self, conversation_id: str, seq: int) -> Case | None:
        return next(iter(self._found(cases.c.conversation_id == conversation_id, cases.c.seq == seq)), None)

    def get(self, id: int) -> Case:
        if found := self._found(cases.c.id == id):
            return found[0]
        raise NotFound(MISSING)

    def tally(self) -> dict[bool | None, int]:
        """By the last result; None for those that have not run."""
        with self._engine.connect() as connection:
            return dict(connection.execute(select(cases.c.passed, func.count()).group_by("passed")).all())

    def add(
        self,
        question: str,
        expect: Expectation,
        text: str,
        author: str,
        history: Sequence[dict[str, str]] = (),
        reply: tuple[str, int] | None = None,
    ) -> int:
        """`reply` names the one that was marked wrong. Marking it again adds nothing."""
        if expect in ("avoids", "intent") and not padded_words(text).strip():
            raise Refused(f"Give the {'words to avoid' if expect == 'avoids' else 'name of the intent'}.")
        question, history = without_cards(question), [said | {"text": without_cards(said["text"])} for said in history]
        row = {"question": question, "history": history, "expect": expect, "text": text, "author": author}
        change = insert(cases).values(row)
        if reply:
            upsert = upsert_into(self._engine, cases)
            upsert = upsert.values(**row, conversation_id=reply[0], seq=reply[1])
            change = upsert.on_conflict_do_update(index_elements=["conversation_id", "seq"], set_={"seq": reply[1]})
        with self._engine.begin() as connection:
            return int(connection.execute(change.returning(cases.c.id)).scalar_one())

    def remove(self, id: int) -> None:
        with self._engine.begin() as connection:
            if not connection.execute(delete(cases).filter_by(id=id)).rowcount:
                raise NotFound(MISSING)

    def forget_expected(self, answer: str) -> None:
        """For when an admin has replaced an answer, so that its cases could only fail."""
        with self._engine.begin() as connection:
            connection.execute(delete(cases).filter_by(expect="says", text=answer))

    def run(self, id: int) -> Case:
        """Asks as a customer would, and keeps the result. No action runs."""
        passed, got = self._tried(self.get(id))
        with self._engine.begin() as connection:
            connection.execute(update(cases).filter_by(id=id).values(passed=passed, got=got, ran_at=time.time()))
        return self.get(id)

    def _tried(self, case: Case) -> tuple[bool, str]:
        router, history = self._router, [recalled(said["role"], said["text"]) for said in case.history]
        if case.expect == "intent":
            if case.text.startswith(BUILT_IN):
                heard = router.hear(case.question, history, {}, Caller())
                intent = BUILT_IN + router.intents.route(heard.question, heard.vector).intent
            else:
                intent = router.intents.classify(case.question).intent or "no intent"
            return intent == case.text, intent
        reply = router.decide(case.question, history, {}, Caller()).reply
        got, is_answer = as_quote(reply.text), reply.kind == "answer"
        said, wanted = padded_words(got), padded_words(case.text)
        if case.expect == "says":
            return (wanted in said and reply.kind != "decline") if wanted.strip() else is_answer, got
        if case.expect == "avoids":
            # What is offered on a button is one tap from being said.
            offered = [] if is_answer else [each.quote for each in reply.sources if wanted in padded_words(each.quote)]
            return not (wanted in said or offered), "\n".join([got, *offered])
        return not is_answer, got

    def _found(self, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0) -> list[Case]:
        query = select(cases).where(*conditions).order_by(cases.c.id.desc()).limit(limit).offset(offset)
        with self._engine.connect() as connection:
            return [Case(*row) for row in connection.execute(query)]
