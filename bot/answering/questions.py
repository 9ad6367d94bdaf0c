"""Tidies a customer's message into a question, and sets it in its conversation."""

import re
from collections.abc import Sequence

from dialogues.utterance import Utterance

QUESTION_WORDS, EARLIER_WORDS = 80, 40

_PLEASANTRY = (
    r"h(?:i|iya|ello|ey)(?: there| guys)?|good (?:morning|afternoon|evening)|morning(?=,)"
    r"|thanks(?: a lot| so much)?(?=[,.!])|thank you(?: so much| very much)?(?=[,.!])|ok(?:ay)?|great(?=[,.!])|cheers"
    r"|(?:a )?quick question|excuse me|sorry(?: to bother you)?(?=[,.!])"
)
# Only before a stop: "hi all my orders are gone" needs its "all".
_ADDRESSEE = r",? (?:there|again|team|all|guys|folks|every(?:one|body)|friends?|mate|buddy|bot|sir|madam)(?=[,.!:])"
OPENING = re.compile(rf"(?:(?:{_PLEASANTRY})(?:{_ADDRESSEE})*(?:[,.!:]+\s*|\s+(?:[-–] )?))+", re.IGNORECASE)
CLOSING = re.compile(r"(?<=[,.!?]) (?:many )?(?:thanks|thank you|cheers)(?: in advance)?[.!]*$", re.IGNORECASE)


def without_pleasantries(text: str) -> str:
    """A greeting in front of a question must not hide the question. A bare greeting is left as it is."""
    text = " ".join(text.split())
    opening = OPENING.match(text)
    rest = "" if OPENING.fullmatch(f"{text}.") else CLOSING.sub("", text[opening.end() if opening else 0 :])
    return rest if re.search(r"\w", rest) else text


def clipped(text: str, most: int = QUESTION_WORDS) -> str:
    """Leaves out the middle of a long message: people put the point first or last."""
    words = text.split()
    return " ".join(words if len(words) <= most else words[: most // 2] + words[-most // 2 :])


def relevant_history(history: Sequence[Utterance]) -> list[Utterance]:
    """Without small talk and the bot's own phrases, which say nothing of the topic."""
    kept: list[Utterance] = []
    for said in history:
        if said.kind in ("chat", "handoff") and kept and kept[-1].role == "customer":
            kept.pop()
        elif said.kind in (None, "answer"):
            kept.append(said)
    return kept if any(said.role == "customer" for said in kept) else []


def in_context(question: str, history: Sequence[Utterance]) -> str:
    """The question after the last thing that each side said, which gives "it" and "that one" a meaning."""
    latest = {said.side: " ".join(said.text.split()[:EARLIER_WORDS]) for said in history}
    return " ".join(filter(None, [latest.get("customer"), latest.get("bot"), clipped(question)]))
