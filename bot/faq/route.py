"""The FAQ's part of a turn: answer from an entry, leave the question to the documents, or offer what is near."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from sqlalchemy import Engine

from bot import generator, phrases
from bot.answering.questions import clipped
from bot.decision import Decision, Heard
from bot.faq.answers import as_quote, as_reply
from bot.faq.follow_ups import PRONOUN, TERSE, completed, leans_back, topic_before
from bot.faq.matching import CLOSE_LOOK, Candidate, Match, Matcher
from bot.models.runtime import Models
from bot.reply import Button, Reply, Source
from bot.settings import Boldness, Settings
from knowledge_base.faq.entries import Entry
from knowledge_base.faq.index import FaqIndex, Wording, can_match, can_see
from knowledge_base.faq.store import Faq, FaqImport
from knowledge_base.search.keywords import terms

LEAST_CHANCE: dict[Boldness, float] = {"careful": 0.9, "balanced": 0.78, "forthcoming": 0.6}
# From here on an entry wins even over a surer answer from the documents.
SURE = 0.9
LEAST_COSINE_TO_OFFER = 0.4
# An entry this near is offered ahead of the documents' candidates.
LEAST_COSINE_TO_LEAD = 0.55


class FaqRoute:
    def __init__(self, engine: Engine, models: Models, settings: Settings) -> None:
        self.store = Faq(engine, models.embedder)
        self._embedder, self._matcher = models.embedder, Matcher(models)
        self._boldness = settings.boldness

    def import_file(self, name: str, content: bytes) -> FaqImport:
        return self.store.import_file(name, content)

    def add(self, question: str, answer: str) -> int:
        return self.store.add(Entry((question,), answer))

    def is_asked(self, heard: Heard) -> bool:
        """Whether the message is an entry's own wording, or one of our buttons. No model runs."""
        if _pressed(heard):
            return True
        # After a product, "How much is it?" is for the catalogue first.
        is_follow_up = PRONOUN.search(heard.question) and topic_before(heard.history)
        return not is_follow_up and bool(_worded(self.store.current(), heard))

    def respond(self, heard: Heard, otherwise: Callable[[], Decision]) -> Decision:
        index, is_staff = self.store.current(), heard.caller.is_staff
        if id := _pressed(heard):
            entry = index.entries.get(id)
            if entry and can_see(entry, is_staff):
                return _answer(index, Wording(id, entry, entry.questions[0]), 1, is_staff)
            return Decision(generator.declined("withdrawn").model_copy(update={"route": "faq"}), {"faq": None})
        if not index:
            return _offering([], otherwise())
        if exact := _worded(index, heard):
            return _answer(index, exact, 1, is_staff)
        match = heard.findings["faq"] = self._match(index, heard)
        if match.chance < self._least_chance(heard):
            return _offering(match.near, otherwise())
        best = match.near[0]
        if match.chance < SURE or best.unmet:
            other = otherwise()
            if _is_better(other.reply, match):
                return _offering([], other)
        return _answer(index, best.wording, match.chance, is_staff)

    def _least_chance(self, heard: Heard) -> float:
        return LEAST_CHANCE[heard.boldness or self._boldness]

    def _match(self, index: FaqIndex, heard: Heard) -> Match:
        question, is_staff = heard.question, heard.caller.is_staff
        if not (leans_back(question) and (topic := topic_before(heard.history))):
            return self._matcher.match(index, question, heard.vector, is_staff)
        both = heard.vector + self._embedder.embed([topic])[0]
        wordings = [wording for wording, _ in islice(index.nearest(f"{topic} {question}", both, is_staff), CLOSE_LOOK)]
        if whole := completed(clipped(question), topic, wordings):
            match = self._matcher.match(index, whole, self._embedder.embed([whole])[0], is_staff)
            if match.chance >= self._least_chance(heard):
                return match
        match = self._matcher.match(index, question, heard.vector, is_staff)
        # "How long does it take?" is about the topic, not about whatever an entry names in place of "it".
        if match.near and match.near[0].missing and len(terms(question)) <= TERSE:
            return Match(match.near)
        return match


def _pressed(heard: Heard) -> int | None:
    """The id of the entry whose button was pressed."""
    buttons: dict[str, int] = heard.memory.get("faq", {})
    return buttons.get(heard.text.casefold())


def _worded(index: FaqIndex, heard: Heard) -> Wording | None:
    found = filter(None, map(index.worded, (heard.text, heard.question)))
    return next((wording for wording in found if can_match(wording.entry, heard.caller.is_staff)), None)


def _is_better(reply: Reply, match: Match) -> bool:
    """Whether the documents are surer, or speak of a detail that the question adds to the entry's."""
    if reply.kind != "answer":
        return False
    best, said = match.near[0], terms(" ".join(f"{source.title} {source.quote}" for source in reply.sources))
    is_closer = not best.missing and bool(best.unmet.intersection(said))
    return is_closer or match.chance < min(SURE, reply.confidence)


def _answer(index: FaqIndex, wording: Wording, confidence: float, is_staff: bool) -> Decision:
    targets = ((label, index.worded(question)) for label, question in wording.entry.buttons)
    buttons = {label: to.id for label, to in targets if to and can_see(to.entry, is_staff)}
    reply = Reply(
        kind="answer",
        text=as_reply(wording.entry.answer),
        confidence=confidence,
        route="faq",
        buttons=[Button(label=label) for label in buttons],
        sources=[_source(wording)],
    )
    return Decision(reply, {"faq": {label.casefold(): id for label, id in buttons.items()} or None})


def _source(wording: Wording) -> Source:
    quote = as_quote(as_reply(wording.entry.answer))
    return Source(document="FAQ", title=wording.text, page=None, url=wording.entry.url, quote=quote)


def _offering(near: Sequence[Candidate], decision: Decision) -> Decision:
    """Adds the near entries to a decline's buttons and sources."""
    reply, near = decision.reply, [each for each in near if each.cosine >= LEAST_COSINE_TO_OFFER]
    if reply.kind != "decline" or not near:
        return replace(decision, memory=decision.memory | {"faq": None})
    theirs = {button.label: source for button, source in zip(reply.buttons, reply.sources, strict=False)}
    taken = {label.casefold() for label in (*theirs, phrases.PERSON_BUTTON)}
    ids: dict[str, int] = {}
    ahead: dict[str, Source] = {}
    behind: dict[str, Source] = {}
    for each in near:
        label = _label(each.wording.text)
        if label.casefold() in taken or label.casefold() in ids:
            label = f"{label} (FAQ {len(ids) + 1})"
        ids[label.casefold()] = each.wording.id
        # The documents' best candidate keeps a place.
        leads = each.cosine >= LEAST_COSINE_TO_LEAD and len(ahead) < generator.MOST_OFFERS - 1
        (ahead if leads else behind)[label] = _source(each.wording)
    offers = dict(islice((ahead | theirs | behind).items(), generator.MOST_OFFERS))
    buttons = [Button(label=label) for label in (*offers, phrases.PERSON_BUTTON)]
    changes = {"text": phrases.DECLINES["near"], "buttons": buttons, "sources": list(offers.values())}
    return replace(decision, reply=reply.model_copy(update=changes), memory=decision.memory | {"faq": ids})


def _label(question: str) -> str:
    return (
        question if len(question) <= generator.LONGEST_LABEL else f"{question[: generator.LONGEST_LABEL - 1].rstrip()}…"
    )
