"""Reads from a transcript which questions the bot left open, and what the customer wanted in each case."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from bot import phrases
from bot.answering.questions import without_pleasantries
from dialogues.records import Message

Reason = Literal["declined", "thumbed_down", "handed_off"]
REASONS: tuple[Reason, ...] = ("declined", "thumbed_down", "handed_off")
# How far from a handoff its question may be, in the customer's messages.
LOOK_BACK, LOOK_AHEAD = 12, 3
MOST_CLAUSES = 6
CLAUSE_END = re.compile(r"[.,;:!?]+(?:\s|$)| (?:about|regarding|because|re|-) ", re.IGNORECASE)


@dataclass
class OpenQuestion:
    text: str
    asked_at: float
    reasons: set[Reason]


class Transcript:
    def __init__(self, messages: Sequence[Message], has_topic: Callable[[str], bool]) -> None:
        """`has_topic` is false of small talk, a bare request for a person and bare frustration."""
        self.messages, self._has_topic = messages, has_topic
        self._asked = [message for message in messages if message.role == "customer"]
        self._replies: dict[int | None, list[Message]] = defaultdict(list)
        for message in messages:
            self._replies[message.reply_to].append(message)

    def open_questions(self, handoff_times: Sequence[float]) -> dict[int, OpenQuestion]:
        """By the number of the customer's message."""
        found: dict[int, OpenQuestion] = {}

        def note(wanted: tuple[Message, str] | None, reason: Reason) -> None:
            if wanted:
                message, text = wanted
                found.setdefault(message.seq, OpenQuestion(text, message.created_at, set())).reasons.add(reason)

        for reply in (message for message in self.messages if message.reply and message.reply_to):
            if reply.utterance.kind == "decline":
                note(self.question_behind(reply), "declined")
            if reply.thumb == -1:
                note(self.question_behind(reply), "thumbed_down")
        for moment in handoff_times:
            last = next((message for message in reversed(self.messages) if message.created_at <= moment), None)
            note(self._wanted((last.reply_to or last.seq) if last else 0), "handed_off")
        return found

    def question_behind(self, reply: Message) -> tuple[Message, str] | None:
        """What a reply was meant to answer: its own message, unless that only pressed a button."""
        if reply.utterance.kind in ("handoff", "chat"):
            return self._wanted(reply.reply_to or 0)
        own = next(iter(self._questions_up_to(reply.reply_to or 0)), None)
        return (own, without_pleasantries(own.text)) if own else None

    def agents_answer(self, seq: int) -> Message | None:
        """The fullest of the first replies after a question. The very first is often "let me check"."""
        replies = [message for message in self.messages if message.role == "agent" and message.seq > seq]
        if not replies:
            return None
        # If the customer went on to ask the bot something else, that is what the agent answered.
        since = (each for each in self._questions_up_to(replies[0].seq) if each.seq > seq and self._replies[each.seq])
        return None if any(map(self._topic, since)) else max(replies[:3], key=lambda message: len(message.text))

    def _wanted(self, seq: int) -> tuple[Message, str] | None:
        """The last thing with a topic that the customer said before a handoff, or else the first after it."""
        later = [message for message in self._asked if message.seq > seq][:LOOK_AHEAD]
        topics = ((message, self._topic(message)) for message in [*self._questions_up_to(seq), *later])
        return next(((message, topic) for message, topic in topics if topic), None)

    def _questions_up_to(self, seq: int) -> list[Message]:
        """Latest first."""
        earlier = [message for message in reversed(self._asked) if message.seq <= seq][:LOOK_BACK]
        return [message for message in earlier if message.text and not self._is_response(message)]

    def _is_response(self, message: Message) -> bool:
        """Whether it picks what the bot offered, or answers a flow's question."""
        before = next((each.reply for each in reversed(self.messages) if each.seq < message.seq and each.reply), None)
        if before is None:
            return False
        if before["kind"] == "prompt":
            return any(each.reply and each.reply["route"] == "flow" for each in self._replies[message.seq])
        labels = [button["label"].casefold() for button in before.get("buttons", ())]
        return before["kind"] in ("decline", "clarify") and message.text.casefold() in labels

    def _topic(self, message: Message) -> str:
        text, kinds = without_pleasantries(message.text), {each.utterance.kind for each in self._replies[message.seq]}
        if not text or text == phrases.PERSON_BUTTON or "chat" in kinds:
            return ""
        if kinds - {"handoff"} or self._has_topic(text):
            return text
        # "I want a person, my battery is swollen" still says what it is about.
        clauses = [clause.strip() for clause in CLAUSE_END.split(text)][:MOST_CLAUSES]
        return ", ".join(each for each in clauses if len(clauses) > 1 < len(each.split()) and self._has_topic(each))
