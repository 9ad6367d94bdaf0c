"""The few learned weights that combine signals. `bot.models.training.ranking` makes them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bot.answering.candidates import Signals
from bot.models.specs import RANKING_WEIGHTS

# The weights were fitted on questions about a shop's own subject, and trust an unrelated one too much.
LEAST_NEARNESS = 0.3


@dataclass(frozen=True)
class Weights:
    before_reading: dict[str, float]
    after_reading: dict[str, float]
    confidence: dict[str, float]
    confidence_when_sparse: dict[str, float]
    """For a library of a few passages, where a sentence's lead over the others says nothing."""

    def confidence_in(self, signals: Mapping[str, float]) -> float:
        chance = probability(signals, self.confidence_when_sparse if signals["is_sparse"] else self.confidence)
        nearness = max(signals["cosine"], signals["cosine_in_context"], signals["passage_terms"])
        return chance if nearness >= LEAST_NEARNESS else min(chance, max(0.0, nearness))

    @classmethod
    def load(cls, path: Path = RANKING_WEIGHTS) -> "Weights":
        return cls(**json.loads(path.read_text(encoding="utf-8")))


def chances(signals: Signals, weights: Mapping[str, float]) -> np.ndarray:
    """For each candidate, the chance that it is the answer, given that one of them is."""
    scores = np.sum([weight * signals[name] for name, weight in weights.items()], axis=0)
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def probability(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return float(1 / (1 + np.exp(-sum(weight * signals[name] for name, weight in weights.items()))))


def log_odds(chance: float) -> float:
    return float(np.log((chance + 1e-3) / (1 - chance + 1e-3)))
