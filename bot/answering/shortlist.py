"""The likeliest sentences of all passages as one text, so that the reader compares them in a single pass."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from bot.answering.candidates import Candidate, Signals
from bot.reader.decoding import Reading
from knowledge_base.search.keywords import terms

# Reading is the slowest step of a turn, and its cost follows this number.
SHORTLIST_WORDS = 110
ENOUGH_CHANCE = 0.95


@dataclass(frozen=True)
class Shortlist:
    text: str
    places: np.ndarray
    """For each candidate, where it starts and ends in the text; (0, 0) if it was left out."""

    @classmethod
    def of(cls, candidates: Sequence[Candidate], chances: np.ndarray, asked: Collection[str]) -> "Shortlist":
        """`asked` are the question's terms."""
        by_section: dict[int, list[int]] = {}
        words = covered = 0
        for index in np.argsort(-chances).tolist():
            words += candidates[index].unit.words
            if words > SHORTLIST_WORDS or covered > ENOUGH_CHANCE:
                break
            covered += chances[index]
            by_section.setdefault(candidates[index].hit.section_id, []).append(index)
        text, places = "", np.zeros((len(candidates), 2), int)
        for indexes in by_section.values():
            text += _heading([candidates[index] for index in indexes], asked)
            for index in sorted(indexes, key=lambda index: candidates[index].at):
                places[index] = len(text), len(text) + len(candidates[index].text)
                text += f"{candidates[index].text}\n"
        return cls(text, places)

    def signals(self, reading: Reading) -> Signals:
        starts, ends, shares = reading.coverage.T
        shared = np.minimum.outer(self.places[:, 1], ends) - np.maximum.outer(self.places[:, 0], starts)
        shorter = np.minimum.outer(self.places[:, 1] - self.places[:, 0], ends - starts)
        pointed_at = (shared.clip(min=0) / shorter.clip(min=1)) @ shares
        # A reader that finds no answer still points somewhere, but that says little.
        return {"reader": np.log(0.02 + pointed_at * (1 - reading.chances["unknown"])), "read": self.places[:, 1] > 0}


def _heading(own: Sequence[Candidate], asked: Collection[str]) -> str:
    """The nearest heading, after any outer one that alone has a word of the question, such as the product's name."""
    headings = own[0].section.headings
    unmet = set(asked).difference(terms(" ".join([*headings[-1:], *(each.text for each in own)])))
    outer = [heading for heading in headings[:-1] if unmet.intersection(terms(heading))]
    return f"{': '.join([*outer[:1], headings[-1]])}:\n" if headings else ""
