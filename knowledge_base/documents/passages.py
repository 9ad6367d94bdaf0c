"""Passages: the stretches of a section that are indexed and ranked."""

from dataclasses import dataclass

from knowledge_base.documents.sections import Section

PASSAGE_WORDS = 70


@dataclass(frozen=True)
class Passage:
    section: Section
    first: int
    stop: int
    """It holds `section.units[first:stop]`."""

    @property
    def text(self) -> str:
        return self.section.between(self.first, self.stop)

    @property
    def unit_texts(self) -> list[str]:
        return [self.section.between(at, at + 1) for at in range(self.first, self.stop)]

    @property
    def title(self) -> str:
        """The nearest headings: "Charging" alone would not say what is being charged."""
        headings = self.section.headings
        return ": ".join(headings if len(headings) <= 3 else (headings[0], *headings[-2:]))

    @property
    def titled_text(self) -> str:
        return f"{self.title}\n{self.text}" if self.title else self.text


def split_passages(section: Section) -> list[Passage]:
    """Cuts into near-equal lengths, by preference between paragraphs and never after a list's lead-in."""
    units = section.units
    best: list[tuple[float, int]] = [(0, 0)]  # For each prefix: its cost, and where its last passage starts.
    for stop in range(1, len(units) + 1):
        options: list[tuple[float, int]] = []
        words = 0
        for first in reversed(range(stop)):
            words += units[first].words
            if options and words > 1.4 * PASSAGE_WORDS:
                break
            options.append((best[first][0] + (words / PASSAGE_WORDS - 1) ** 2 + _cut_cost(section, first), first))
        best.append(min(options))
    passages, stop = [], len(units)
    while stop:
        passages.append(Passage(section, best[stop][1], stop))
        stop = best[stop][1]
    return passages[::-1]


def _cut_cost(section: Section, before: int) -> float:
    if before == 0:
        return 0
    previous, unit = section.units[before - 1], section.units[before]
    if section.text[previous.end - 1] in ":?":
        return 1
    if not unit.opens_block:
        return 0.3
    return 0.15 if unit.kind == "item" else 0
