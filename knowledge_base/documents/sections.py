"""A document as sections: the text under each heading, cut into the units that a reply is made of."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from knowledge_base.documents.blocks import Block, BlockKind, Link

SENTENCE_END = re.compile(r"(?<=[.!?])[\"'”’)]* (?=[\"'“‘(]?[A-Z0-9])")
ABBREVIATION = re.compile(
    r"(?:^|[ (])(?:[A-Z]|\d{1,2}|(?i:(?:[a-z]\.)+[a-z]|mrs?|ms|dr|st|no|fig|vs|approx|inc|ltd))\.$"
)
# Text without full stops still has to fit a reply and a model's window.
LONGEST_UNIT = re.compile(r"\S{1,200}(?:\s+\S{1,200}){0,79}")
LONGEST_HEADING = 200
# A section is loaded whole for every question that touches it, so an endless one is continued in another.
LONGEST_SECTION = 200


class Unit(NamedTuple):
    """A sentence, or a table row or piece of code: `text[start:end]` of its section."""

    start: int
    end: int
    words: int
    kind: BlockKind
    opens_block: bool
    marker: str
    """The list marker, on the first unit of an item. It is part of the text."""
    level: int
    page: int | None


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]
    """The path in the document's tree, outermost first."""
    text: str
    """A line for each block."""
    units: tuple[Unit, ...]
    links: tuple[Link, ...]
    anchor: str = ""
    part: str = ""

    def between(self, first: int, stop: int) -> str:
        return self.text[self.units[first].start : self.units[stop - 1].end]


def build_sections(blocks: Iterable[Block]) -> list[Section]:
    parts = groupby(blocks, lambda block: block.part)
    return [replace(section, part=part) if part else section for part, own in parts for section in _file_sections(own)]


def _file_sections(blocks: Iterable[Block]) -> list[Section]:
    sections: list[Section] = []
    path: list[Block] = []
    body: list[Block] = []
    bare = False  # Nothing has come since the last heading.

    def close(childless: bool) -> None:
        headings = tuple(dict.fromkeys(heading.text[:LONGEST_HEADING] for heading in path))
        anchor = next((heading.anchor for heading in reversed(path) if heading.anchor), "")
        if body:
            sections.extend(_sections(headings, body, anchor))
        elif bare and childless:  # "Free delivery over £50" may be a heading with nothing under it.
            last = path[-1]
            sections.extend(_sections(headings[:-1], [Block("paragraph", last.text, last.page)], anchor))
        body.clear()

    for block in blocks:
        if block.kind != "heading":
            body.append(block)
        elif block.text or (path and block.level <= path[-1].level):
            close(childless=bool(path) and block.level <= path[-1].level)
            bare = bool(block.text)
            path = [outer for outer in path if outer.level < block.level] + [block] * bare
    close(childless=True)
    return sections


def _sections(headings: tuple[str, ...], blocks: list[Block], anchor: str) -> Iterator[Section]:
    text, units, links = "", [], []
    for block in blocks:
        prefix = f"{block.marker} " if block.marker else ""
        shift = len(text) + len(prefix)
        for at, (start, end) in enumerate(_pieces(block)):
            words, marker = len(block.text[start:end].split()), "" if at else block.marker
            begins = len(text) if marker else shift + start
            units.append(Unit(begins, shift + end, words, block.kind, not at, marker, block.level, block.page))
        links += [Link(link.start + shift, link.end + shift, link.url) for link in block.links]
        text += f"{prefix}{block.text}\n"
    for at in range(0, len(units), LONGEST_SECTION):
        part = units[at : at + LONGEST_SECTION]
        low, high = part[0].start, part[-1].end
        yield Section(
            headings,
            text[low:high],
            tuple(unit._replace(start=unit.start - low, end=unit.end - low) for unit in part),
            tuple(Link(start - low, end - low, url) for start, end, url in links if low <= start and end <= high),
            anchor,
        )


def _pieces(block: Block) -> Iterator[tuple[int, int]]:
    text = block.text
    breaks = SENTENCE_END.finditer(text) if block.kind in ("paragraph", "item") else ()
    ends = [found.end() for found in breaks if not _is_abbreviation(text, found.start())]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        yield from (piece.span() for piece in LONGEST_UNIT.finditer(text, start, end))


def _is_abbreviation(text: str, end: int) -> bool:
    return bool(ABBREVIATION.search(text, max(0, end - 12), end))
