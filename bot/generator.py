"""Turns evidence into a reply: an answer with its sources, a question back, or a decline that offers what is near."""

from collections.abc import Sequence
from itertools import islice
from textwrap import shorten

from pydantic import BaseModel

from bot import phrases
from bot.answering.excerpts import Excerpt, alternatives
from bot.answering.finder import Evidence
from bot.answering.lists import lead_in
from bot.answering.products import subject
from bot.markup import as_markdown, escaped
from bot.reply import Button, Reply, ReplyKind, Source
from bot.settings import Boldness

LEAST_CONFIDENCE: dict[Boldness, float] = {"careful": 0.75, "balanced": 0.6, "forthcoming": 0.45}
LEAST_COSINE_TO_OFFER = 0.2
MOST_TERMS = 0.9
MOST_OFFERS = 3
LONGEST_LABEL = 70


class Offer(BaseModel):
    """An excerpt, ready to be said when its button is pressed."""

    label: str
    text: str
    source: Source

    def as_answer(self) -> Reply:
        return Reply(kind="answer", text=self.text, confidence=1, route="documents", sources=[self.source])


def write(evidence: Evidence | None, boldness: Boldness) -> tuple[Reply, list[Offer]]:
    """The reply, and what its buttons stand for."""
    if evidence is None:
        return declined("unknown"), []
    if evidence.rivals and evidence.confidence >= LEAST_CONFIDENCE["forthcoming"]:
        theirs = (
            next(alternatives([run for run in evidence.ranked if run.holds(rival)]), None) for rival in evidence.rivals
        )
        if len(excerpts := list(filter(None, theirs))[:MOST_OFFERS]) > 1:
            offers = _offers(excerpts, [subject(each.best) for each in excerpts])
            return _offering("clarify", phrases.WHICH_ONE, offers, evidence.confidence), offers
    if evidence.confidence >= LEAST_CONFIDENCE[boldness]:
        return answer(evidence), []
    near = list(islice(alternatives(evidence.ranked), MOST_OFFERS if is_near(evidence) else 0))
    offers = _offers(near, [_title(each) for each in near])
    return _offering("decline", phrases.DECLINES["near" if offers else "unknown"], offers, evidence.confidence), offers


def is_near(evidence: Evidence) -> bool:
    """By meaning, or by having the question's words, as when that is a product's name alone."""
    return evidence.signals["cosine"] >= LEAST_COSINE_TO_OFFER or evidence.signals["passage_terms"] > MOST_TERMS


def declined(phrase: str) -> Reply:
    return _offering("decline", phrases.DECLINES[phrase], [], 0)


def answer(evidence: Evidence) -> Reply:
    excerpts, reading = evidence.reply, evidence.reading
    if len({each.best.hit.section_id for each in excerpts}) == 1:
        excerpts = sorted(excerpts, key=lambda each: each.first)
        text = _markdown(excerpts)
    else:
        # Without its heading, the second would seem to carry on from the first.
        first, second = excerpts
        heading = f"**{escaped(_title(second))}**\n\n" if _title(second) else ""
        text = f"{_markdown([first])}\n\n{heading}{_markdown([second])}"
    if evidence.verdict and not text.startswith(("Yes", "No.", "No,")):
        text = f"{evidence.verdict}.{' ' if text[0].isalpha() else chr(10) * 2}{text}"
    return Reply(
        kind="answer",
        text=text,
        short_answer=evidence.span if reading.kind == "span" and evidence.span else None,
        confidence=evidence.confidence,
        route="documents",
        sources=[source_of(each) for each in excerpts],
    )


def _offering(kind: ReplyKind, text: str, offers: Sequence[Offer], confidence: float) -> Reply:
    buttons = [Button(label=label) for label in (*(offer.label for offer in offers), phrases.PERSON_BUTTON)]
    sources = [offer.source for offer in offers]
    return Reply(kind=kind, text=text, confidence=confidence, route="documents", buttons=buttons, sources=sources)


def _offers(excerpts: Sequence[Excerpt], names: Sequence[str]) -> list[Offer]:
    """A label is all that comes back when a button is pressed, so no two may be the same."""
    offers: list[Offer] = []
    for excerpt, name in zip(excerpts, names, strict=True):
        label = _shortened(name if name and names.count(name) == 1 else excerpt.best.text)
        if label.casefold() in (
            each.casefold() for each in (phrases.PERSON_BUTTON, *(offer.label for offer in offers))
        ):
            label = f"{label} ({len(offers) + 1})"
        offers.append(Offer(label=label, text=_markdown([excerpt]), source=source_of(excerpt)))
    return offers


def _markdown(excerpts: Sequence[Excerpt]) -> str:
    """Of one section."""
    section = excerpts[0].best.section
    units = {at for each in excerpts for at in (*lead_in(section, each.first), *range(each.first, each.stop))}
    return as_markdown(section, sorted(units))


def source_of(excerpt: Excerpt) -> Source:
    hit = excerpt.best.hit
    return Source(
        document=hit.document,
        version=hit.version_id,
        title=_title(excerpt),
        page=excerpt.best.unit.page,
        url=hit.url,
        product=hit.product,
        quote=excerpt.text,
    )


def _title(excerpt: Excerpt) -> str:
    return "".join(excerpt.best.section.headings[-1:])


def _shortened(text: str) -> str:
    return shorten(text, LONGEST_LABEL, placeholder="…")
