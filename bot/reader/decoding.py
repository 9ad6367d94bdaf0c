"""From the head's scores to an answer: one softmax over every span, yes, no and unknown."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bot.reader.features import LONGEST_SPAN, Window

Kind = Literal["span", "yes", "no", "unknown"]
VERDICTS: tuple[Kind, ...] = ("yes", "no", "unknown")
LIKELY_SPANS = 150


@dataclass(frozen=True)
class Reading:
    kind: Kind
    start: int
    end: int
    """`passage[start:end]` is the answer, the evidence for a yes or no, or the best guess when unknown."""
    chances: dict[Kind, float]
    coverage: np.ndarray
    """Rows of (start, end, chance): where else the answer may lie, if the passage has one."""

    @property
    def confidence(self) -> float:
        return self.chances[self.kind]


def allowed_spans(tokens: int) -> np.ndarray:
    length = np.arange(tokens)[None] - np.arange(tokens)[:, None]
    return (length >= 0) & (length < LONGEST_SPAN)


def decode(passage: str, window: Window, spans: np.ndarray, verdicts: np.ndarray) -> Reading:
    tokens = len(window.offsets)
    firsts, lasts = np.nonzero(allowed_spans(tokens))
    scores = np.concatenate([verdicts, spans[firsts, lasts]]).astype(np.float64)
    weights = np.exp(scores - scores.max())
    weights /= weights.sum()
    chances = dict(zip(VERDICTS, weights[:3].tolist(), strict=True))
    chances["span"] = float(weights[3:].sum())

    likely = np.argpartition(-scores[3:], min(LIKELY_SPANS, len(firsts)) - 1)[:LIKELY_SPANS]
    firsts, lasts, shares = firsts[likely], lasts[likely], weights[3:][likely] / weights[3:][likely].sum()
    # The span that best agrees with all likely ones beats the single likeliest, above all for long answers.
    sizes = lasts - firsts + 1
    shared = np.minimum.outer(lasts, lasts) - np.maximum.outer(firsts, firsts) + 1
    agreement = (2 * shared.clip(min=0) / np.add.outer(sizes, sizes)) @ shares
    best = agreement.argmax()

    polar: Kind = "yes" if chances["yes"] >= chances["no"] else "no"
    kind: Kind = polar if chances["yes"] + chances["no"] > chances["span"] else "span"
    if chances["unknown"] > 0.5:
        kind = "unknown"
    start, end = _whole_words(passage, int(window.offsets[firsts[best], 0]), int(window.offsets[lasts[best], 1]))
    coverage = np.column_stack([window.offsets[firsts, 0], window.offsets[lasts, 1], shares])
    return Reading(kind, start, end, chances, coverage)


def _whole_words(passage: str, start: int, end: int) -> tuple[int, int]:
    while start < end and passage[start].isspace():
        start += 1
    while 0 < start < end and passage[start - 1 : start + 1].isalnum():
        start -= 1
    while start < end < len(passage) and passage[end - 1 : end + 1].isalnum():
        end += 1
    return start, end
