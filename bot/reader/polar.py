"""Questions that want a yes or a no. The locked model answers these far better than the head does."""

import re
from collections.abc import Sequence

from dialogues.utterance import Utterance

OPENING = re.compile(
    r"(?:(?:and|but|so|well)\W+)?"
    r"(?:is|are|was|were|am|do|does|did|can|could|will|would|should|has|have|had|may|must)\b(?!['’]t)",
    re.IGNORECASE,
)
# "Could you tell me the price?" and "Is it red or blue?" only look like such questions.
OTHER_KIND = re.compile(
    r"\bor\b(?! not)|\b(?:what|how|when|where|which|why|who|tell me|explain|help me)\b", re.IGNORECASE
)
LONGEST_QUESTION, EARLIER_WORDS = 40, 25


def is_polar(question: str) -> bool:
    last = re.split(r"(?<=[.!?]) +", question.strip())[-1]
    return bool(OPENING.match(last)) and not OTHER_KIND.search(last) and len(question.split()) <= LONGEST_QUESTION


def polar_prompt(evidence: str, question: str, history: Sequence[Utterance]) -> str:
    marks = {"customer": "Q:", "bot": "A:"}
    earlier = " ".join(" ".join([marks[said.side], *said.text.split()[:EARLIER_WORDS]]) for said in history[-2:])
    return f"Text: {evidence}\n\n{earlier}\nQuestion: {question}\nOPTIONS:\n- no\n- yes"
