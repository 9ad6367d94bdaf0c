"""Turns an open question or a wrong reply into a draft, and an admin's draft into knowledge and a case."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from bot.answering.questions import QUESTION_WORDS, without_pleasantries
from bot.errors import Refused
from bot.faq.answers import as_quote, as_reply
from bot.intents.classifier import IntentClassifier
from bot.learning.archive import Archive
from bot.learning.cases import Case, Cases
from bot.learning.groups import Groups
from bot.learning.masking import MASK
from bot.learning.transcripts import Transcript
from bot.reply import Reply
from dialogues.records import Message
from knowledge_base.errors import NotFound
from knowledge_base.faq.entries import Entry, one_line
from knowledge_base.faq.store import Faq

MOST_DRAFTS, KEPT_HISTORY = 3, 6
GREETING = re.compile(r"\A(?:hi|hello|hey|dear)(?: there| \[name\])?\s*[,.!:–-]+\s*", re.IGNORECASE)
SIGNATURE = re.compile(
    r"(?:(?<=[.!?])|\n)\s*(?:(?:(?:kind|best|warm) regards|regards|best(?: wishes)?|thanks|cheers),?|[-–—])?"
    r"\s*\[name\][.!]?\Z",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Draft:
    question: str
    answer: str
    """An agent's reply to that very question, masked. Empty if there was none."""
    conversation_id: str | None = None


@dataclass(frozen=True)
class Said:
    """A reply of the bot's, with what led to it. The question and the history are masked."""

    reply: Reply
    question: str
    history: list[dict[str, str]]
    masked_text: str


@dataclass(frozen=True)
class Teacher:
    archive: Archive
    groups: Groups
    cases: Cases
    faq: Faq
    intents: IntentClassifier

    def drafts(self, group_id: int) -> list[Draft]:
        """Those that need no editing come first."""
        group = self.groups.get(group_id)
        answered = (
            Draft(asked.question, self._answer(asked.conversation_id, transcript, message), asked.conversation_id)
            for asked in self.groups.handed_off(group_id)
            if (message := (transcript := self.archive.transcript(asked.conversation_id)).agents_answer(asked.seq))
        )
        drafts = sorted(islice(answered, MOST_DRAFTS), key=lambda each: bool(MASK.search(each.question + each.answer)))
        return drafts or [Draft(group.wordings[0], "")]

    def said(self, conversation_id: str, seq: int) -> Said:
        transcript = self.archive.transcript(conversation_id)
        message = next((each for each in transcript.messages if each.seq == seq), None)
        own = message and next((each for each in transcript.messages if each.seq == message.reply_to), None)
        if not (message and message.reply and own):
            raise NotFound("That conversation has no such reply of the bot's to a customer's message.")
        reply, names = Reply.model_validate(message.reply), self.archive.names_in(conversation_id, transcript)
        # When the fault is a handoff or small talk, it was the message itself that the bot misread.
        behind = None if reply.kind in ("handoff", "chat") else transcript.question_behind(message)
        asked, text = behind or (own, without_pleasantries(own.text))

        def masked(text: str) -> str:
            return self.archive.masker.masked(text, names, QUESTION_WORDS)

        def safe(each: Message) -> str:
            """What comes from the shop's sources is no one's personal detail. A flow's words may be."""
            plain = as_quote(each.text) if each.reply else each.text
            return plain if each.reply and each.reply["route"] != "flow" else masked(plain)

        earlier = [each for each in transcript.messages if (each.reply_to or each.seq) < asked.seq][-KEPT_HISTORY:]
        return Said(reply, masked(text), [{"role": each.role, "text": safe(each)} for each in earlier], safe(message))

    def mark_wrong(self, conversation_id: str, seq: int, author: str) -> Case:
        """The case fails for as long as the bot says the same. In place of a decline, any answer passes."""
        said = self.said(conversation_id, seq)
        reply, origin = said.reply, (conversation_id, seq)
        if reply.kind == "decline":
            return self.cases.run(self.cases.add(said.question, "says", "", author, said.history, origin))
        # The rest of a handoff is the wait to expect, which varies.
        text = said.masked_text.split("\n\n")[0] if reply.kind == "handoff" else said.masked_text
        return self.cases.run(self.cases.add(said.question, "avoids", text, author, said.history, origin))

    def publish_answer(
        self, questions: Sequence[str], answer: str, author: str, replaces: int | None = None
    ) -> tuple[int, Case]:
        """Returns the FAQ entry's id, and its case as it has just run."""
        _refuse_masks(*questions, answer)
        entry = Entry(tuple(questions), answer).checked()
        if (id := replaces) is None:
            id = self.faq.add(entry)
        else:
            old = self.faq.get(id)
            if old.audience == "staff":  # Its wordings and link would be published, and the staff's answer lost.
                raise Refused("That FAQ entry is for staff only. Change it on its own page, or reword the question.")
            merged = (*old.questions, *entry.questions)
            self.faq.update(id, replace(old, questions=merged, answer=answer, audience="public", button_only=False))
            self.cases.forget_expected(as_quote(as_reply(old.answer)))
        return id, self.cases.run(self.cases.add(entry.questions[0], "says", as_quote(as_reply(entry.answer)), author))

    def publish_examples(self, questions: Sequence[str], intent: str, author: str) -> Case:
        _refuse_masks(*questions)
        examples = [one_line(question) for question in questions]
        self.intents.add_examples({intent: examples})
        return self.cases.run(self.cases.add(examples[0], "intent", intent, author))

    def _answer(self, conversation_id: str, transcript: Transcript, message: Message) -> str:
        text = self.archive.masker.masked(message.text.strip(), self.archive.names_in(conversation_id, transcript))
        rest = SIGNATURE.sub("", GREETING.sub("", text)).strip()
        return rest[0].upper() + rest[1:] if rest else text


def _refuse_masks(*texts: str) -> None:
    if mask := MASK.search("\n".join(texts)):
        raise Refused(f"The draft still has {mask[0]} where a personal detail was. Reword it so that it suits anyone.")
