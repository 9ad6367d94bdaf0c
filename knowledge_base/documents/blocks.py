"""What every format's reader produces: the document's blocks, in reading order."""

from dataclasses import dataclass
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


def row_text(columns: list[str], cells: list[str]) -> str:
    """A table row that can be understood alone: "Model: X200; Warranty: 3 years"."""
    named = zip(columns, cells, strict=True)
    parts = [f"{column}: {cell}" if column else cell for column, cell in named if cell]
    return " ".join([*(part if part[-1] in ".!?;" else f"{part};" for part in parts[:-1]), *parts[-1:]])
