"""Chooses which sentences make the reply: the likeliest that fit, with what they need to be understood."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bot.answering.candidates import Candidate
from bot.answering.lists import kept_whole

REPLY_WORDS = 100
# In units of chance: what a reply must gain to be worth one more word, or a second excerpt.
WORD_COST, SECOND_EXCERPT_COST = 0.0005, 0.05
WORTH_TRYING = 0.01


@dataclass(frozen=True)
class Excerpt:
    best: Candidate
    """Its likeliest sentence."""
    first: int
    stop: int
    chance: float

    @property
    def text(self) -> str:
        return self.best.section.between(self.first, self.stop)

    @property
    def words(self) -> int:
        return sum(unit.words for unit in self.best.section.units[self.first : self.stop])

    def holds(self, candidate: Candidate) -> bool:
        return candidate.hit.section_id == self.best.hit.section_id and self.first <= candidate.at < self.stop

    def meets(self, other: "Excerpt") -> bool:
        same_section = other.best.hit.section_id == self.best.hit.section_id
        return same_section and self.first <= other.stop and other.first <= self.stop


def ranked_excerpts(candidates: Sequence[Candidate], chances: np.ndarray) -> list[Excerpt]:
    """Every run of sentences that could be a reply, the most worthwhile first."""
    by_section: dict[int, list[tuple[Candidate, float]]] = {}
    for candidate, chance in zip(candidates, chances.tolist(), strict=True):
        by_section.setdefault(candidate.hit.section_id, []).append((candidate, chance))
    least = min(WORTH_TRYING, chances.max())
    return sorted((run for own in by_section.values() for run in _runs(own, least)), key=lambda run: -_worth(run))


def best_reply(ranked: Sequence[Excerpt]) -> list[Excerpt]:
    """One excerpt, or two when the answer may well be in either. The likelier comes first."""
    chosen, worth = [ranked[0]], _worth(ranked[0])
    for at, one in enumerate(ranked):
        if 2 * _worth(one) - SECOND_EXCERPT_COST <= worth:
            break
        room = REPLY_WORDS - one.words
        other = next((each for each in ranked[at + 1 :] if each.words <= room and not each.meets(one)), None)
        if other and (together := _worth(one) + _worth(other) - SECOND_EXCERPT_COST) > worth:
            chosen, worth = [one, other], together
    for at in range(len(chosen)):
        chosen[at] = _with_context(chosen[at], chosen[:at] + chosen[at + 1 :])
    return chosen


def alternatives(ranked: Sequence[Excerpt]) -> Iterator[Excerpt]:
    """Excerpts that could each stand alone, the likeliest first."""
    taken: list[Excerpt] = []
    for excerpt in ranked:
        if not any(each.holds(excerpt.best) or _mostly_within(excerpt, each) for each in taken):
            taken.append(_with_context(excerpt, []))
            yield taken[-1]


def _runs(own: Sequence[tuple[Candidate, float]], least: float) -> Iterator[Excerpt]:
    section = own[0][0].section
    edges = sorted(candidate.at for candidate, chance in own if chance >= least)
    for low in edges:
        for high in (edge for edge in edges if edge >= low):
            first, stop = kept_whole(section, low, high + 1, REPLY_WORDS)
            inside = {candidate.at: (chance, candidate) for candidate, chance in own if first <= candidate.at < stop}
            best = max(inside.values(), key=lambda each: each[0])[1]
            run = Excerpt(best, first, stop, sum(chance for chance, _ in inside.values()))
            if high > low and run.words > REPLY_WORDS:
                break
            yield run


def _with_context(excerpt: Excerpt, others: Sequence[Excerpt]) -> Excerpt:
    """Spends the spare words on the sentences around it, where conditions and exceptions stand."""
    section, room = excerpt.best.section, REPLY_WORDS - sum(other.words for other in others)
    for step in (1, -1):
        while 0 <= (at := excerpt.stop if step > 0 else excerpt.first - 1) < len(section.units):
            if "row" in (section.units[at].kind, excerpt.best.unit.kind):  # The next row is about something else.
                break
            first, stop = kept_whole(section, min(excerpt.first, at), max(excerpt.stop, at + 1), REPLY_WORDS)
            wider = replace(excerpt, first=first, stop=stop)
            if wider.words > room or any(_shared(wider, other) for other in others):
                break
            excerpt = wider
    return excerpt


def _worth(excerpt: Excerpt) -> float:
    return excerpt.chance - WORD_COST * excerpt.words


def _shared(one: Excerpt, other: Excerpt) -> int:
    return max(0, min(one.stop, other.stop) - max(one.first, other.first)) if one.meets(other) else 0


def _mostly_within(one: Excerpt, other: Excerpt) -> bool:
    return 2 * _shared(one, other) >= one.stop - one.first
