"""Turns evidence into a reply: an answer with its source, or a decline that offers what is near."""

from collections.abc import Sequence
from textwrap import shorten

from pydantic import BaseModel

from bot import phrases
from bot.answering.excerpts import excerpt, lead_in
from bot.answering.finder import Evidence
from bot.markup import as_markdown
from bot.reply import Button, Reply, Source
from bot.settings import Boldness

LEAST_CONFIDENCE: dict[Boldness, float] = {"careful": 0.8, "balanced": 0.5, "forthcoming": 0.4}
LEAST_TO_OFFER = 0.05
MOST_OFFERS = 3
LONGEST_LABEL = 70


class Offer(BaseModel):
    """An excerpt, ready to be said now or when its button is pressed."""

    label: str
    text: str
    source: Source
    confidence: float

    def as_answer(self) -> Reply:
        return Reply(
            kind="answer",
            text=self.text,
            confidence=self.confidence,
            route="documents",
            sources=[self.source],
        )


def write(found: Sequence[Evidence], boldness: Boldness) -> tuple[Reply, list[Offer]]:
    """The reply, and what its buttons stand for."""
    if found and found[0].confidence >= LEAST_CONFIDENCE[boldness]:
        return _offer(found[0]).as_answer(), []
    offers = [_offer(each) for each in found if each.confidence >= LEAST_TO_OFFER][:MOST_OFFERS]
    return declined("near" if offers else "unknown", offers), offers


def declined(phrase: str, offers: Sequence[Offer] = ()) -> Reply:
    return Reply(
        kind="decline",
        text=phrases.DECLINES[phrase],
        confidence=offers[0].confidence if offers else 0,
        route="documents",
        buttons=[Button(label=label) for label in (*(offer.label for offer in offers), phrases.PERSON_BUTTON)],
        sources=[offer.source for offer in offers],
    )


def _offer(evidence: Evidence) -> Offer:
    hit = evidence.hit
    chosen = excerpt(hit.passage, hit.passage.first)
    section, lead = chosen.section, lead_in(chosen)
    title = section.headings[-1] if section.headings else ""
    source = Source(
        document=hit.document,
        version=hit.version_id,
        title=title,
        page=section.units[hit.passage.first].page,
        quote=chosen.text,
    )
    text = as_markdown(section, [*([] if lead is None else [lead]), *range(chosen.first, chosen.stop)])
    return Offer(
        label=shorten(f"{title}: {chosen.text}", LONGEST_LABEL, placeholder="…"),
        text=text,
        source=source,
        confidence=evidence.confidence,
    )
