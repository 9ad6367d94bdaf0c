"""Test questions, and how replies to them are judged."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from bot.errors import Refused
from bot.phrases import recalled
from bot.reply import Reply
from dialogues.utterance import Utterance
from knowledge_base.documents.text import decoded

Verdict = Literal["right", "wrong", "offered", "missed", "rightly declined"]
WORDS_READ = 100
PAIRS_IN_A_SENTENCE = 15


class TestQuestion(BaseModel):
    question: str
    answers: list[str]
    """A right reply holds one of these. Empty when the bot must not answer."""
    history: list[Utterance] = []

    @property
    def earlier(self) -> list[Utterance]:
        return [recalled(said.role, said.text) for said in self.history]

    def is_answered_by(self, text: str) -> bool:
        return any(holds(text, answer) for answer in self.answers)

    def judge(self, reply: Reply) -> Verdict:
        if reply.kind == "answer":
            return "right" if self.is_answered_by(reply.text) else "wrong"
        if any(self.is_answered_by(source.quote) for source in reply.sources):
            return "offered"
        return "missed" if self.answers else "rightly declined"


def load_questions(path: Path) -> list[TestQuestion]:
    questions = []
    for number, line in enumerate(decoded(path.read_bytes()).split("\n"), 1):
        try:
            questions += [TestQuestion.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            problem = error.errors()[0]
            raise Refused(
                f"{path}, line {number}: {' '.join(map(str, [*problem['loc'], problem['msg']]))}. "
                'Each line must look like {"question": "How long is the warranty?", "answers": ["two years"]}.'
            ) from None
    if not any(question.answers for question in questions):
        raise Refused(f"{path} has no question with an answer, so there is nothing to score.")
    return questions


def holds(text: str, answer: str) -> bool:
    """Whether the text's opening has half of the answer's word pairs, or a sentence's worth of them."""
    said, wanted = _words(re.sub(r"\]\([^)]*\)", " ", text))[:WORDS_READ], _words(answer)
    if len(wanted) == 1:
        return wanted[0] in said
    pairs = set(pairwise(wanted))
    return bool(pairs) and len(pairs.intersection(pairwise(said))) >= min(len(pairs) / 2, PAIRS_IN_A_SENTENCE)


def figures(questions: Sequence[TestQuestion], verdicts: Iterable[Verdict]) -> dict[str, float]:
    """Each is per 100 answerable questions."""
    count, answerable = Counter(verdicts), sum(bool(question.answers) for question in questions)
    totals = {
        "right": count["right"],
        "wrong": count["wrong"],
        "net": count["right"] - count["wrong"],
        "one_tap": count["right"] + count["offered"],
    }
    return {name: round(100 * total / answerable, 1) for name, total in totals.items()}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
