"""Learns intents from a few examples each: kernel ridge regression on meaning and spelling."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

# Chosen by cross-validation on training examples; see docs/intents.md.
SHARPNESS, SPELLING_WEIGHT, RIDGE = 2.0, 0.1, 0.1
SPELLING_SLOTS = 4096


class Learner:
    """Scores are near 1 for an intent's own examples, and fall toward 0 for text unlike any."""

    def __init__(self, texts: Sequence[str], vectors: np.ndarray, labels: Sequence[str]) -> None:
        self.intents = sorted(set(labels))
        counts = np.stack([_spelling(text) for text in texts])
        self._rarity = np.log((1 + len(texts)) / (1 + (counts > 0).sum(0)), dtype=np.float32) + 1
        self._vectors, self._spellings = vectors, np.ascontiguousarray(self._weighted(counts).T)
        kernel = _kernel(vectors @ vectors.T, self._spellings.T @ self._spellings)
        kernel[np.diag_indices(len(texts))] += RIDGE
        wanted = np.equal.outer(np.array(labels), np.array(self.intents)).astype(np.float32)
        self._weights = np.linalg.solve(kernel, wanted)

    def scores(self, text: str, vector: np.ndarray) -> dict[str, float]:
        spelling = self._weighted(_spelling(text))
        used = np.flatnonzero(spelling)
        # einsum, not @: BLAS's threads would spin on, and slow the model that runs next.
        cosines = np.einsum("ed,d->e", self._vectors, vector)
        likeness = _kernel(cosines, np.einsum("s,se->e", spelling[used], self._spellings[used]))
        return dict(zip(self.intents, np.einsum("e,ei->i", likeness, self._weights).tolist(), strict=True))

    def _weighted(self, counts: np.ndarray) -> np.ndarray:
        weighted = np.log1p(counts) * self._rarity
        return weighted / (np.linalg.norm(weighted, axis=-1, keepdims=True) + 1e-9)


def _kernel(cosines: np.ndarray, spelling: np.ndarray) -> np.ndarray:
    meaning = np.expm1(SHARPNESS * cosines) / np.float32(np.expm1(SHARPNESS))
    return meaning + SPELLING_WEIGHT * spelling


def _spelling(text: str) -> np.ndarray:
    """Counts of letter runs, which see through typos and catch words that the embedder does not know."""
    words = [f" {word} " for word in re.findall(r"\w+", text.lower())]
    runs = [word[at : at + size] for word in words for size in (3, 4, 5) for at in range(len(word) - size + 1)]
    slots = np.array([zlib.crc32(run.encode()) % SPELLING_SLOTS for run in runs], int)
    return np.bincount(slots, minlength=SPELLING_SLOTS).astype(np.float32)
