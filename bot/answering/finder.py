"""From a question to evidence: search, rerank, read, then choose the sentences and say how sure that is."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bot.answering import products
from bot.answering.candidates import Candidate, Signals, candidates_in
from bot.answering.excerpts import Excerpt, best_reply, ranked_excerpts
from bot.answering.language import is_foreign
from bot.answering.questions import clipped, in_context, relevant_history
from bot.answering.shortlist import Shortlist
from bot.answering.spelling import respelled
from bot.answering.verdicts import verdict
from bot.answering.weights import Weights, chances, log_odds
from bot.decision import Heard
from bot.metrics import step
from bot.models.runtime import Models
from bot.reader.decoding import Reading
from bot.reader.reader import Reader
from dialogues.utterance import Utterance
from knowledge_base.search.hybrid import Query, Scope, Search
from knowledge_base.search.keywords import terms

RERANKED_PASSAGES = 5
# More at once would only share the cores and multiply the memory.
QUESTIONS_AT_ONCE = 2
RIVAL_CHANCE = 0.1
# Beyond this, a larger share only shows that there was little to compete with.
MOST_SHARE = 0.95
LEAST_FOR_VERDICT = 0.7


@dataclass(frozen=True)
class Inquiry:
    """A question, and what has been gathered for it."""

    question: str
    history: Sequence[Utterance]
    rarities: dict[str, float]
    candidates: list[Candidate]
    signals: Signals
    ruled_out: np.ndarray
    is_sparse: bool
    rivals: list[Candidate] = field(default_factory=list)
    """Statements on different products that fit equally, when the customer has named none."""

    def chances(self, weights: dict[str, float]) -> np.ndarray:
        # What is ruled out keeps its share, so that the rest looks no likelier for it.
        return chances(self.signals, weights) * ~self.ruled_out


@dataclass(frozen=True)
class Evidence:
    reply: list[Excerpt]
    ranked: list[Excerpt]
    rivals: list[Candidate]
    reading: Reading
    span: str
    """The reader's answer; empty unless it lies within the reply."""
    signals: dict[str, float]
    confidence: float
    verdict: str = ""
    """Yes or No, when that is certain."""


class Finder:
    def __init__(self, search: Search, models: Models, weights: Weights) -> None:
        self._search, self._models, self._weights = search, models, weights
        self._turn = threading.BoundedSemaphore(QUESTIONS_AT_ONCE)

    def find(self, heard: Heard, named: Sequence[str] = ()) -> Evidence | None:
        """`named` are the catalogue's products under discussion."""
        contents = self._search.indexes.refreshed()
        others = products.not_meant(set(contents.products.values()), named, heard.question, heard.history)
        with self._turn:
            inquiry = self.gather(heard.question, heard.vector, heard.history, Scope(heard.caller.is_staff, others))
            if inquiry is None:
                return None
            reader = self._models.reader
            evidence = weighed(*read_shortlist(inquiry, reader, self._weights), self._weights)
            if evidence.confidence < LEAST_FOR_VERDICT:
                return evidence
            return replace(evidence, verdict=verdict(inquiry.question, evidence.reply[0].best.text, reader))

    def is_foreign(self, question: str) -> bool:
        return is_foreign(question, self._models.embedder.knows, self._search.indexes.keywords.passages_with)

    def gather(self, question: str, vector: np.ndarray, history: Sequence[Utterance], scope: Scope) -> Inquiry | None:
        embedder, keywords, history = self._models.embedder, self._search.indexes.keywords, relevant_history(history)
        if (mended := respelled(question, embedder.knows, keywords.passages_with)) != question:
            question, vector = mended, embedder.embed([clipped(mended)])[0]
        queries = [Query(question, vector)]
        if history:
            text = in_context(question, history)
            queries.append(Query(text, embedder.embed([text])[0]))
        with step("search"):
            hits = self._search.find(queries, RERANKED_PASSAGES, scope)
        if not hits:
            return None
        asked = in_context(question, [said for said in history if said.role == "customer"])
        with step("reranking"):
            scores = self._models.reranker.score([(asked, hit.passage.titled_text) for hit in hits])
        rarities = {term: keywords.rarity(term) for term in terms(question)}
        candidates, signals = candidates_in(hits, scores, rarities)
        ruled_out = products.about_another_code(candidates, question)
        if ruled_out.all():
            return None
        is_sparse = len(hits) < RERANKED_PASSAGES
        return Inquiry(question, history, rarities, candidates, signals, ruled_out, is_sparse)


@step("reading")
def read_shortlist(inquiry: Inquiry, reader: Reader, weights: Weights) -> tuple[Inquiry, Shortlist, Reading]:
    inquiry, likelihood = before_reading(inquiry, weights)
    shortlist = Shortlist.of(inquiry.candidates, likelihood, inquiry.rarities)
    reading = reader.read_shortlist(shortlist.text, inquiry.question, inquiry.history[-2:])
    signals = inquiry.signals | shortlist.signals(reading) | {"before_reading": np.log(likelihood + 1e-4)}
    return replace(inquiry, signals=signals), shortlist, reading


def before_reading(inquiry: Inquiry, weights: Weights) -> tuple[Inquiry, np.ndarray]:
    """The inquiry without the products that are not meant, and each candidate's chance by search alone."""
    inquiry = _with_products_settled(inquiry, inquiry.chances(weights.before_reading))
    return inquiry, inquiry.chances(weights.before_reading)


def weighed(inquiry: Inquiry, shortlist: Shortlist, reading: Reading, weights: Weights) -> Evidence:
    likelihood = inquiry.chances(weights.after_reading)
    ranked = ranked_excerpts(inquiry.candidates, likelihood)
    reply = best_reply(ranked)
    said = np.array([any(excerpt.holds(candidate) for excerpt in reply) for candidate in inquiry.candidates])
    rarities = inquiry.rarities.values()
    signals = {
        "bias": 1.0,
        "share": log_odds(min(float(likelihood[said].sum()), MOST_SHARE)),
        "answerable": -log_odds(reading.chances["unknown"]),
        "cosine": inquiry.signals["cosine"][said].max(),
        "cosine_in_context": inquiry.signals["cosine_in_context"][said].max(),
        "is_sparse": float(inquiry.is_sparse),
        "passage_terms": inquiry.signals["passage_terms"][said].max(),
        "rarity": sum(rarities) / max(1, len(rarities)),
    }
    start, end = shortlist.places[said].T
    within = reading.kind != "unknown" and ((start <= reading.start) & (reading.end <= end)).any()
    span = shortlist.text[reading.start : reading.end] if within else ""
    return Evidence(reply, ranked, inquiry.rivals, reading, span, signals, weights.confidence_in(signals))


def _with_products_settled(inquiry: Inquiry, likelihood: np.ndarray) -> Inquiry:
    order = np.argsort(-likelihood)
    rivals = [inquiry.candidates[order[0]]]
    for other in (inquiry.candidates[at] for at in order[1:] if likelihood[at] > RIVAL_CHANCE * likelihood.max()):
        if all(products.disagree(rival, other) for rival in rivals):
            rivals.append(other)
    if len(rivals) == 1:
        return inquiry
    said = [*(each.text for each in inquiry.history if each.role == "customer"), inquiry.question]
    if (meant := products.named_last(rivals, said)) is None:
        return replace(inquiry, rivals=rivals)
    others = {rival.hit.document for rival in rivals} - {meant.hit.document}
    theirs = np.array([candidate.hit.document in others for candidate in inquiry.candidates])
    kept = np.flatnonzero(~theirs)
    signals = {name: values[kept] for name, values in inquiry.signals.items()}
    candidates = [inquiry.candidates[at] for at in kept]
    return replace(inquiry, candidates=candidates, signals=signals, ruled_out=inquiry.ruled_out[kept])
