"""Finds the entry that a question asks for, and the chance that it is the right one."""

import json
import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice

import numpy as np

from bot.answering.language import is_foreign
from bot.answering.questions import clipped
from bot.answering.spelling import respelled
from bot.answering.weights import log_odds, probability
from bot.faq.answers import as_quote, as_reply
from bot.faq.contrasts import another_name, contradicts, with_codes_as_in
from bot.models.runtime import Models
from bot.models.specs import RANKING_WEIGHTS
from knowledge_base.faq.entries import LONGEST_QUESTION
from knowledge_base.faq.index import FaqIndex, Wording, can_match
from knowledge_base.search.keywords import terms

WEIGHTS_FILE = RANKING_WEIGHTS.with_name("faq.json")
CLOSE_LOOK, MOST_NEAR = 20, 3
# What sharing every word is worth, in units of cosine. It orders entries that differ only in a name.
OVERLAP_WEIGHT = 0.1
# Below this nothing is answered, so the slower models need not run.
LEAST_COSINE = 0.4
# Beyond this, a wider margin only shows that the FAQ is small.
WIDEST_MARGIN = 0.1
ANSWER_WORDS = 40
ANSWERS = '{entry}\nDoes this answer the question "{question}"? Yes or no?'


@dataclass(frozen=True)
class Candidate:
    wording: Wording
    cosine: float
    shared: set[str]
    missing: set[str]
    """The wording's terms that the question lacks."""
    extra: set[str]
    """The question's terms that the wording lacks."""
    behind: float = 0
    """How far a wording that was ruled out scored above it. Being next in line is no sign of being right."""

    @property
    def score(self) -> float:
        return self.cosine + OVERLAP_WEIGHT * len(self.shared) / (len(self.shared | self.missing | self.extra) or 1)

    @property
    def unmet(self) -> set[str]:
        """The question's terms that are nowhere in the entry."""
        return self.extra - set(terms(" ".join([*self.wording.entry.questions, self.wording.entry.answer])))


@dataclass(frozen=True)
class Match:
    near: list[Candidate]
    """Best first."""
    chance: float = 0
    """That the first is right."""


class Matcher:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
        self._embedded = lru_cache(2_000)(lambda text: models.embedder.embed([text])[0])

    def match(self, index: FaqIndex, question: str, vector: np.ndarray, is_staff: bool) -> Match:
        words = index.words
        mended = with_codes_as_in(respelled(question, self._models.embedder.knows, words.__contains__), words)
        if mended != question:
            question, vector = mended, self._models.embedder.embed([clipped(mended)])[0]
        if (exact := index.worded(question)) and can_match(exact.entry, is_staff):
            return Match([Candidate(exact, 1, set(terms(question)), set(), set())], 1)
        near = self.candidates(index, question, vector, is_staff)
        signals = self.signals(question, vector, near)
        return Match(near, probability(signals, self._weights) if signals else 0)

    def candidates(self, index: FaqIndex, question: str, vector: np.ndarray, is_staff: bool) -> list[Candidate]:
        knows, question = self._models.embedder.knows, clipped(question)
        if is_foreign(question, knows, index.words.__contains__):
            return []
        asked, near = set(terms(question)), []
        for wording, cosine in islice(index.nearest(question, vector, is_staff), CLOSE_LOOK):
            own = set(terms(wording.text))
            near.append(Candidate(wording, cosine, asked & own, own - asked, asked - own))

        def may_fit(candidate: Candidate) -> bool:
            wording = candidate.wording
            # To the embedder, any two questions in another language are alike.
            return not (
                contradicts(question, wording)
                or another_name(question, wording, index.names, knows)
                or is_foreign(wording.text, knows, lambda _: False)
            )

        near.sort(key=lambda each: -each.score)
        fitting = list(islice(filter(may_fit, near), MOST_NEAR))
        if not fitting:
            return []
        named = index.names_and_codes(question) & index.names_and_codes(fitting[0].wording.text)
        if fitting[0] is not near[0] and named <= index.names_and_codes(near[0].wording.text):
            fitting[0] = replace(fitting[0], behind=near[0].score - fitting[0].score)
        return fitting

    def signals(self, question: str, vector: np.ndarray, near: list[Candidate]) -> dict[str, float] | None:
        """What speaks for the first candidate; None if it is out of the question."""
        if not near or near[0].cosine < LEAST_COSINE or _is_ambiguous(near):
            return None
        best, question, reader = near[0], clipped(question), self._models.reader
        wording, opening = clipped(best.wording.text), as_quote(as_reply(best.wording.entry.answer)).split()
        entry = " ".join([wording, *(word[:40] for word in opening[:ANSWER_WORDS])])
        is_swap = bool(best.missing and best.extra)
        asked, worded = (re.findall(r"\w+", text.lower()) for text in (question, wording))
        return {
            "bias": 1.0,
            "cosine": best.cosine,
            "entry_cosine": float(vector @ self._embedded(entry)),
            "margin": min([WIDEST_MARGIN, *(best.score - other.score for other in near[1:])]) - best.behind,
            # The same sentence with another word in it is more often another question than a paraphrase.
            "swap": is_swap,
            "same_frame": is_swap * SequenceMatcher(None, asked, worded).ratio(),
            "answers": log_odds(
                reader.chance_of_yes(ANSWERS.format(question=question[:LONGEST_QUESTION], entry=entry))
            ),
        }


def _is_ambiguous(near: list[Candidate]) -> bool:
    """As "How do I cancel?" is, between an order and a subscription."""
    best = near[0]
    rivals = (other for other in near[1:] if best.score - other.score < 2 * WIDEST_MARGIN)
    return bool(best.missing) and not best.extra and any(not other.extra for other in rivals)
