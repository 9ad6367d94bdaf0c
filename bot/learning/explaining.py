"""Why the bot said what it did, from what the routes noted on the way."""

from itertools import islice

from pydantic import BaseModel

from bot import generator
from bot.answering.excerpts import alternatives
from bot.answering.finder import Evidence
from bot.decision import Decision
from bot.faq.matching import Match
from bot.faq.route import LEAST_CHANCE
from bot.intents.classifier import Ranked
from bot.routing import LEAST_INTENT_SCORE
from bot.settings import Boldness

SHOWN_CANDIDATES = 5


class Option(BaseModel):
    title: str
    text: str = ""
    score: float
    """A passage's share of the chance, an FAQ wording's cosine, or a flow's score."""


class Weighing(BaseModel):
    confidence: float
    threshold: float
    candidates: list[Option]
    signals: dict[str, float] = {}


class Explanation(BaseModel):
    route: str
    boldness: Boldness
    intent: Ranked | None
    intent_threshold: float = LEAST_INTENT_SCORE
    handoff_reason: str | None
    flows: list[Option]
    faq: Weighing | None
    documents: Weighing | None
    """Null where the source was not consulted, or had nothing."""


def explained(decision: Decision, boldness: Boldness) -> Explanation:
    found = decision.findings
    ranking = found["flows"].ranking if "flows" in found else ()
    return Explanation(
        route=decision.reply.route,
        boldness=boldness,
        intent=found.get("intent"),
        handoff_reason=decision.handoff_reason,
        flows=[Option(title=name, score=score) for name, score in ranking[:SHOWN_CANDIDATES]],
        faq=_of_faq(found.get("faq"), boldness),
        documents=_of_documents(found.get("evidence"), boldness),
    )


def _of_faq(match: Match | None, boldness: Boldness) -> Weighing | None:
    if match is None or not match.near:
        return None
    options = [
        Option(title=each.wording.text, text=each.wording.entry.answer, score=each.cosine) for each in match.near
    ]
    return Weighing(confidence=match.chance, threshold=LEAST_CHANCE[boldness], candidates=options)


def _of_documents(evidence: Evidence | None, boldness: Boldness) -> Weighing | None:
    if evidence is None:
        return None
    options = [
        Option(title=generator.source_of(each).citation, text=each.text, score=each.chance)
        for each in islice(alternatives(evidence.ranked), SHOWN_CANDIDATES)
    ]
    signals = {name: float(value) for name, value in evidence.signals.items() if name != "bias"}
    threshold = generator.LEAST_CONFIDENCE[boldness]
    return Weighing(confidence=evidence.confidence, threshold=threshold, candidates=options, signals=signals)
