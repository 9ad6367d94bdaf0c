"""What every format's reader produces: the document's blocks, in reading order."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

BlockKind = Literal["heading", "paragraph", "item", "row", "code", "unread"]
"""An "unread" block is no content: its text tells the admin what was left out."""


class Link(NamedTuple):
    """`text[start:end]` of the text that holds the link leads to `url`."""

    start: int
    end: int
    url: str


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    text: str
    """Plain text on one line, without markup or list marker. Only code keeps its line breaks."""
    page: int | None = None
    """Counted from 1; where the block starts."""
    level: int = 1
    """A heading's rank or a list item's depth; 1 is the outermost."""
    marker: str = ""
    """A list item's marker: "-" for any bullet, otherwise its number as in "3."."""
    links: tuple[Link, ...] = ()
    anchor: str = ""
    """A heading's id on its web page."""
    part: str = ""
    """Its file's path within an archive."""
    bold: bool = field(default=False, compare=False)
    """All of it is, which may be the only sign of a heading or of a table's header."""


def end_of_section(level: int) -> Block:
    """A heading without text: what follows belongs to the section around the one of this level."""
    return Block("heading", "", level=level)


def numbers_text(noun: str, numbers: list[int]) -> str:
    """Rising numbers for a note on what was not read: "pages 2, 5-9"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"{noun}{'s' * (len(numbers) > 1)} {ranges}"
