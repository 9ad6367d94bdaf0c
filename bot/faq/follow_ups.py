"""Completes a question that leans on the one before it, such as "how do I wash it?" or "and to Spain?"."""

import re
from collections.abc import Sequence

from bot.answering.questions import clipped, relevant_history
from dialogues.utterance import Utterance
from knowledge_base.faq.index import Wording
from knowledge_base.search.keywords import terms

# Not the empty "it" of "is it possible to" or "does it take to get a", nor the "that" of "a card that works".
PRONOUN = re.compile(
    r"\b(?:it(?!(?: is|['’]s)? (?:possible|ok|okay|true|normal|necessary)\b| (?:take|cost) to \w+ (?:an?|my)\b)"
    r"|its|they|them|their|those|these"
    r"|(?:that|this)(?: one)?(?=\W*$| (?:cost|take|mean|work|come|include|apply|be)\b)"
    r"|(?<=is )(?:that|this)\b|that one)\b",
    re.IGNORECASE,
)
CARRYING_ON = re.compile(r"^(?:(?:and|but|or|so)\b,? ?|(?:what|how) about\b ?)+", re.IGNORECASE)
# With more terms than this, a question has a subject of its own.
TERSE = 2


def leans_back(question: str) -> bool:
    count = len(terms(question))
    return not count or (count <= TERSE and bool(CARRYING_ON.match(question))) or bool(PRONOUN.search(question))


def topic_before(history: Sequence[Utterance]) -> str:
    """What the customer last said, back to the last message that stands alone."""
    said: list[str] = []
    for each in reversed(relevant_history(history)):
        if each.role == "customer":
            said.append(clipped(each.text))
            if not leans_back(each.text):
                break
    return " ".join(said)


def completed(question: str, topic: str, wordings: Sequence[Wording]) -> str | None:
    """The question, with the words that it lacks of a wording and that the topic supplies."""
    asked, earlier = set(terms(question)), set(terms(topic))

    def covered(wording: Wording) -> float:
        own = set(terms(wording.text))
        # A wording that the new words add nothing to is the earlier question again.
        is_new, is_helped = own & (asked - earlier), own & (earlier - asked)
        return len(own & (asked | earlier)) / len(own) if is_new and is_helped else 0

    best = max(wordings, key=covered, default=None)
    if best is None or not covered(best):
        return None
    if covered(best) == 1 and asked <= set(terms(best.text)):
        return best.text
    borrowed = " ".join(word for word in re.findall(r"[\w-]+", best.text) if set(terms(word)) & (earlier - asked))
    if PRONOUN.search(question):
        return PRONOUN.sub(f"the {borrowed}", CARRYING_ON.sub("", question), count=1)
    return f"{borrowed} {CARRYING_ON.sub('', question)}"
