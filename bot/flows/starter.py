"""Which flow a message asks for. Starting the wrong one is worse than starting none."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bot.intents.learner import Learner
from bot.intents.lessons import Lesson
from dialogues.flows import cues
from dialogues.flows.choices import words_of
from dialogues.flows.store import Embed, Version

NONE, FLOW, INTENT = "", "flow:", "intent:"
# From the top: an impersonal question starts a flow; a request does; it is offered as a button; clauses are tried.
SURE_SCORE, START_SCORE, OFFER_SCORE, NEAR_SCORE = 0.7, 0.45, 0.3, 0.15
LEAST_LIKENESS, LEAST_GENERAL_LIKENESS = 0.55, 0.75
# A built-in example this near to one of the shop's own means the same, and gives way.
SAME_MEANING = 0.8
MOST_CLAUSES = 2
DETAIL = re.compile(r"(?<!\S)\S*[\d@]\S*(?<![.,!?])")
CLAUSE_END = re.compile(r"[.,;!?]+(?:\s|$)| (?:because|since|as|and|so|-) ")


@dataclass(frozen=True)
class Guess:
    starts: str | None = None
    offers: str | None = None
    ranking: tuple[tuple[str, float], ...] = ()
    """The names of flows and taught intents, best first."""
    is_near: bool = False


class Starter:
    def __init__(self, flows: Mapping[str, Version], taught: Mapping[str, Lesson], others: Lesson) -> None:
        """`others` are messages that start no flow, unless a flow claims them."""
        self._flow_of = {FLOW + name: name for name in flows}
        self._flow_of |= {INTENT + intent: name for name, each in flows.items() for intent in each.flow.intents}
        rows = [
            (text, each.vector_of[text], FLOW + name) for name, each in flows.items() for text in each.flow.examples
        ]
        for name, lesson in taught.items():
            rows += [
                (text, vector, INTENT + name) for text, vector in zip(lesson.examples, lesson.vectors, strict=True)
            ]
        claimed = [row for row in rows if row[2] in self._flow_of]
        self._exact = {words_of(text): label for text, _, label in claimed}
        self._exact |= {words_of(each.flow.title): FLOW + name for name, each in flows.items() if each.flow.examples}
        self._keywords = [(f" {words_of(word)} ", INTENT + name) for name in taught for word in taught[name].keywords]
        self._vectors = np.array([vector for _, vector, _ in claimed], np.float32).reshape(-1, others.vectors.shape[1])
        self._owners = np.array([self._flow_of[label] for _, _, label in claimed], str)
        self._is_general = np.array([cues.is_general(text) for text, _, _ in claimed], bool)

        # A lone word, such as "track", starts its flow but says too little about longer messages.
        wordy = {label for text, _, label in rows if " " in text}
        rows = [row for row in rows if " " in row[0] or row[2] not in wordy or row[2].startswith(INTENT)]
        rows += [(text, each.vector_of[text], NONE) for each in flows.values() for text in each.flow.not_examples]
        for text, vector in zip(others.examples, others.vectors, strict=True):
            rivals = self._vectors[self._is_general] if cues.is_general(text) else self._vectors
            if np.einsum("ed,d->e", rivals, vector).max(initial=0) < SAME_MEANING:
                rows.append((text, vector, NONE))
        texts, vectors, labels = zip(*rows, strict=True)
        self._learner = Learner(texts, np.stack(vectors), labels)

    def flow_of_intent(self, intent: str) -> str | None:
        return self._flow_of.get(INTENT + intent)

    def guess(self, text: str, vector: np.ndarray, embed: Embed) -> Guess:
        """Reasons and details drown a request, so a message that comes near is tried again clause by clause."""
        whole = self._guess(text, vector)
        if whole.starts or not whole.is_near or cues.is_general(text):
            return whole
        clauses = [each.strip() for each in CLAUSE_END.split(DETAIL.sub("", text)) if len(each.split()) > 2]
        for clause in [each for each in clauses if each != text.strip(".!?")][:MOST_CLAUSES]:
            if (guess := self._guess(clause, embed([clause])[0])).starts:
                return guess
        return whole

    def _guess(self, text: str, vector: np.ndarray) -> Guess:
        scores, words = self._learner.scores(text, vector), words_of(text)
        ruled = self._exact.get(words) or next((label for word, label in self._keywords if word in f" {words} "), None)
        scores |= {ruled: 2} if ruled else {}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:10]
        ranking = tuple(
            (label.partition(":")[2], min(1, scores[label])) for label in best if label and scores[label] > 0.1
        )
        leader = next((label for label in best if label), NONE)
        flow = self._flow_of.get(leader)
        if flow is None or scores[leader] < OFFER_SCORE:
            return Guess(ranking=ranking, is_near=flow is not None and scores[leader] >= NEAR_SCORE)
        is_sure = ruled or (leader == best[0] and self._is_asked_for(flow, scores[leader], text, vector))
        return Guess(flow if is_sure else None, flow, ranking, True)

    def _is_asked_for(self, flow: str, score: float, text: str, vector: np.ndarray) -> bool:
        """A question such as "how do I return a bike?" starts only a flow that has one like it as an example."""
        is_general = cues.is_about_procedure(text) or (cues.is_general(text) and score < SURE_SCORE)
        own = self._vectors[(self._owners == flow) & (self._is_general | (not is_general))]
        is_near = np.einsum("ed,d->e", own, vector).max(initial=0) >= (
            LEAST_GENERAL_LIKENESS if is_general else LEAST_LIKENESS
        )
        return bool(is_near and score >= START_SCORE and not cues.REFUSAL.search(text))
