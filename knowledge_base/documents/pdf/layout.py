"""What stands on a page. Distances are in points from the top left, with the text upright."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

BULLET = re.compile(r"[•◦▪▫■□●○◆◇❖►▶▸‣⁃∙·➢➤✓✔*–—-]")
NUMBER = re.compile(r"\(?(\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)]")
SENTENCE_END = re.compile(r"[.!?:。][\"'”’)\]]*(\[?\d{1,2}\])?$")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, word: "Word") -> bool:
        return self.top <= word.middle <= self.bottom and self.left <= word.centre <= self.right


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    page: int
    order: int
    """Its place in the order of drawing, which is usually the order of writing."""
    attached: bool = False
    """No space parts it from the word before, as with a superscript."""
    url: str = ""

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return self.baseline - self.size / 3


Row = list[list[Word]]
Extents = list[tuple[float, float]]


@dataclass
class Table:
    rows: list[Row]
    extents: Extents
    """Where each column starts and ends."""
    repeats_header: bool = False

    def lines_up_with(self, other: "Table") -> bool:
        return len(self.extents) == len(other.extents) and all(
            a[0] < b[1] and b[0] < a[1] for a, b in zip(self.extents, other.extents, strict=True)
        )


class Line:
    """Words on one baseline, or a whole table, which then takes the place of one line."""

    def __init__(self, words: list[Word], table: Table | None = None) -> None:
        self.words, self.table = words, table
        self.text = " ".join(word.text for word in words)
        self.left, self.right = min(word.left for word in words), max(word.right for word in words)
        self.size = usual_size(words)
        self.baseline = next(word.baseline for word in words if word.size == self.size)
        self.bold = all(word.bold for word in words if word.text[0].isalpha()) and words[-1].bold
        self.page, self.order = words[0].page, words[0].order
        self.spans = [words] if table else _split_at_gaps(words)


@dataclass
class Page:
    number: int
    height: float
    words: list[Word]
    strokes: list[Box]
    """Horizontal and vertical lines."""
    fills: list[tuple[Box, tuple[int, ...]]]
    """Shaded areas and their colours."""
    sideways: list[Word]
    lines: list[Line] = field(default_factory=list)


def usual_size(words: Iterable[Word]) -> float:
    letters: dict[float, int] = Counter()
    for word in words:
        letters[word.size] += len(word.text)
    return max(letters, key=letters.__getitem__, default=0)


def is_marker(text: str) -> bool:
    return bool(BULLET.fullmatch(text) or NUMBER.fullmatch(text))


def letters_of(text: str) -> str:
    """A title as it compares equal in the contents, the outline and the page."""
    return re.sub(r"\W", "", text.casefold())


def merge_extents(extents: Extents, reach: float) -> Extents:
    merged: Extents = []
    for start, end in sorted(extents):
        if merged and start <= merged[-1][1] + reach:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def lines_of(words: Iterable[Word]) -> list[Line]:
    """Top to bottom. Superscripts and subscripts stay on their line."""
    groups: list[list[Word]] = []
    anchor = None
    for word in sorted(words, key=lambda word: word.baseline):
        if anchor and word.baseline - anchor.baseline <= 0.45 * min(max(word.size, anchor.size), 2 * word.size):
            groups[-1].append(word)
            anchor = word if word.size > anchor.size else anchor
        else:
            groups.append([anchor := word])
    return [Line(sorted(group, key=lambda word: word.left)) for group in groups]


def _split_at_gaps(words: list[Word]) -> list[list[Word]]:
    """The runs of words that could be cells of a table, or lines of neighbouring columns."""
    gaps = [word.left - before.right for before, word in pairwise(words)]
    if len(gaps) > 1 and max(gaps) - min(gaps) < 0.5 and any(word.text.islower() for word in words):
        return [words]  # Justified prose, however wide its spaces.
    spans = [[words[0]]]
    for gap, word in zip(gaps, words[1:], strict=True):
        span = spans[-1]
        # A list marker or section number stands a tab away from its text.
        leads = len(span) == 1 and (is_marker(span[0].text) or re.fullmatch(r"\d+(\.\d+)+", span[0].text))
        if gap > (2.5 if leads and word.text[0].isalpha() else 0.7) * word.size:
            spans.append([word])
        else:
            span.append(word)
    return spans
