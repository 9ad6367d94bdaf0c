"""Puts a notice in front of an answer about its product or topic, or in its place."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from sqlalchemy import Engine

from bot import phrases
from bot.answering.questions import relevant_history, without_pleasantries
from bot.answering.spelling import respelled
from bot.decision import Decision, Heard
from bot.faq.answers import as_quote, as_reply
from bot.models.runtime import Models
from bot.notices.subjects import Mention, carries_on
from bot.reply import Button, Reply, Source
from knowledge_base.faq.entries import wording_key
from knowledge_base.notices import Notice, Notices


class NoticeRoute:
    def __init__(self, engine: Engine, models: Models, products_named: Callable[[str], list[str]]) -> None:
        self.store = Notices(engine)
        self._knows, self._products_named = models.embedder.knows, products_named

    def apply(self, heard: Heard, decision: Decision, products: Sequence[str]) -> Decision:
        reply = decision.reply
        notices = self.store.all(with_ended=False) if reply.kind in ("answer", "clarify", "decline") else {}
        if notices := notices and self._applying(notices, heard, reply, products):
            decision = _with_notices(decision, list(notices.values()))
        return replace(decision, memory=decision.memory | {"notices": list(notices) or None})

    def _applying(
        self, notices: dict[str, Notice], heard: Heard, reply: Reply, products: Sequence[str]
    ) -> dict[str, Notice]:
        subjects = " ".join(subject for each in notices.values() for subject in (*each.products, *each.topics))
        asked = Mention(respelled(heard.question, self._knows, set(wording_key(subjects).split()).__contains__))
        # A decline's sources are only guesses.
        sources = reply.sources if reply.kind == "answer" else []
        products = [*products, *(source.product for source in sources if source.product)]
        headings = [Mention(text) for source in sources for text in (source.title, PurePosixPath(source.document).stem)]

        def applies(id: str, notice: Notice) -> bool:
            if any(self._is_same(name, product) for name in notice.products for product in products):
                return True
            # "Pipit" within "Pipit Mini" does not name the Pipit.
            names = [name for name in notice.products if not any(Mention(each).has_name(name) for each in products)]
            if any(_names(mention, names, notice.topics) for mention in (asked, *headings)):
                return True
            has_moved_on = products and not notice.topics
            return not has_moved_on and _still_applies(id, notice, heard)

        return {id: notice for id, notice in notices.items() if applies(id, notice)}

    def _is_same(self, name: str, product: str) -> bool:
        """A name that is no product's in the catalogue covers every product that has it, like a brand."""
        if wording_key(name) == wording_key(product):
            return True
        is_part = Mention(product).has_name(name)
        return is_part and wording_key(name) not in map(wording_key, self._products_named(name))


def _names(mention: Mention, products: Sequence[str], topics: Sequence[str]) -> bool:
    return any(map(mention.has_name, products)) or any(map(mention.has_topic, topics))


def _still_applies(id: str, notice: Notice, heard: Heard) -> bool:
    """Whether an unbroken run of follow-ups leads back to the notice's subject."""
    history, was_said = relevant_history(heard.history), id in heard.memory.get("notices", ())
    buttons = [*heard.memory.get("faq", ()), *(offer["label"].casefold() for offer in heard.memory.get("offers", ()))]
    before = [*notice.products, *(said.text for said in history if said.role == "customer")]
    if not (heard.text.casefold() in buttons or carries_on(heard.question, bool(notice.products), before)):
        return False
    if was_said:
        return True
    # A trial has no memory, and a notice may be newer than the conversation.
    for at, said in reversed(list(enumerate(history))):
        if said.role != "customer":
            if wording_key(as_quote(as_reply(notice.text))) in wording_key(as_quote(said.text)):
                return True
        elif _names(Mention(said.text), notice.products, notice.topics):
            return True
        else:
            before = [*notice.products, *(each.text for each in history[:at] if each.role == "customer")]
            if not carries_on(without_pleasantries(said.text), bool(notice.products), before):
                break
    return False


def _with_notices(decision: Decision, notices: list[Notice]) -> Decision:
    reply, texts = decision.reply, {as_reply(notice.text): notice for notice in notices}
    sources = [
        Source(document="Notice", title=(*notice.products, *notice.topics)[0], page=None, quote=as_quote(text))
        for text, notice in texts.items()
    ]
    alone = Reply(kind="answer", text="\n\n".join(texts), confidence=1, route="notice", sources=sources)
    if any(notice.mode == "instead" for notice in notices):
        alone.buttons = [Button(label=phrases.PERSON_BUTTON)]
        return replace(decision, reply=alone, memory=decision.memory | {"offers": None, "faq": None})
    if reply.kind == "decline":
        alone.buttons = reply.buttons
        return replace(decision, reply=alone)
    # A clarifying question's sources stand for its buttons.
    cited = [*sources, *reply.sources] if reply.kind == "answer" else reply.sources
    return replace(decision, reply=reply.model_copy(update={"text": f"{alone.text}\n\n{reply.text}", "sources": cited}))
