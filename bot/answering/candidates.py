"""The sentences that might answer, and the signals that speak for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from knowledge_base.documents.sections import Section, Unit
from knowledge_base.search.hybrid import Hit
from knowledge_base.search.keywords import terms

Signals = dict[str, np.ndarray]
"""By name, a value for each candidate."""


@dataclass(frozen=True)
class Candidate:
    hit: Hit
    at: int
    """Its place among its section's units."""

    @property
    def section(self) -> Section:
        return self.hit.passage.section

    @property
    def unit(self) -> Unit:
        return self.section.units[self.at]

    @property
    def text(self) -> str:
        return self.section.between(self.at, self.at + 1)

    @property
    def vector(self) -> np.ndarray:
        return self.hit.unit_vectors[self.at - self.hit.passage.first]


def _share_matched(text: str, rarities: Mapping[str, float]) -> float:
    """How much of the question the text has, with rare terms counting for more."""
    return sum(rarities.get(term, 0) for term in terms(text)) / (sum(rarities.values()) or 1)


def candidates_in(
    hits: Sequence[Hit], reranked: Sequence[float], rarities: Mapping[str, float]
) -> tuple[list[Candidate], Signals]:
    """Where a signal comes twice, the first is for the question alone and the last for it in its conversation."""
    candidates, rows = [], []
    # The fewer words a question has of its own, the more it leans on what came before.
    terse = 1 / (1 + sum(rarities.values()))
    for hit, score in zip(hits, reranked, strict=True):
        passage, texts = hit.passage, hit.passage.unit_texts
        matched = [_share_matched(text, rarities) for text in texts]
        cosines = hit.unit_cosines
        shared = {
            "passage_cosine": hit.cosines[0],
            "passage_cosine_in_context": hit.cosines[-1],
            "context_if_terse": terse * (hit.cosines[-1] - hit.cosines[0]),
            "keywords_in_context": hit.keywords[-1],
            "reranker": score,
            "passage_terms": _share_matched(passage.titled_text, rarities),
            "passage_units": np.log(len(texts)),
        }
        for offset, text in enumerate(texts):
            candidates.append(candidate := Candidate(hit, passage.first + offset))
            own = {
                "cosine": cosines[0, offset],
                "cosine_in_context": cosines[-1, offset],
                "previous_cosine": cosines[:, max(0, offset - 1)].mean(),
                "terms": matched[offset],
                "previous_terms": matched[offset - 1] if offset else 0,
                "length": np.log(candidate.unit.words),
                "leads_in": text[-1] in ":?",
            }
            rows.append(shared | own)
    return candidates, {name: np.array([row[name] for row in rows], float) for name in rows[0]}
