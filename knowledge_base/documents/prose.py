"""Builds blocks from runs of styled text, for the formats that store it so."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from knowledge_base.documents.blocks import Block, Link

WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Soft hyphens, zero-width spaces, control codes and the glyphs of icon fonts.
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\u2060\ufeff\ue000-\uf8ff]")
SPACES = re.compile(r"\s+")
TYPED_MARKER = re.compile(r"(?:[•◦▪■●○·*–-]|(\d{1,3})[.)]) (?=\S)")
CALLOUT = re.compile(r"(?i)(please )?(note|tip|hint|warning|caution|important|danger|example|or|and)s?!?")
# Shorter lines were ended on purpose; editors wrap at about 70 characters or more.
WRAPPED_WIDTH = 55


class Prose:
    """One paragraph as it is being read."""

    def __init__(self) -> None:
        self._lines: list[Block] = []
        self._text, self._bold = "", True
        self._links: list[Link] = []

    def add(self, words: str, url: str = "", bold: bool = False, raised: bool = False) -> None:
        words = unicodedata.normalize("NFC", SPACES.sub(" ", INVISIBLE.sub("", words)))
        if raised:  # Or "$5" with footnote 1 would read "$51".
            words = words.translate(SUPERSCRIPTS)
        if self._text[-1:] in ("", " "):
            words = words.lstrip()
        start = len(self._text) + words.startswith(" ")
        self._text += words
        self._bold = self._bold and (bold or not any(map(str.isalnum, words)))
        if url and words.strip():
            if self._links and self._links[-1].url == url and not self._text[self._links[-1].end : start].strip():
                start = self._links.pop().start
            self._links.append(Link(start, len(self._text) - words.endswith(" "), url))

    def end_line(self) -> None:
        if text := self._text.rstrip():
            bold = self._bold and any(map(str.isalnum, text))
            self._lines.append(Block("paragraph", text, links=tuple(self._links), bold=bold))
        self._text, self._bold, self._links = "", True, []

    def take(self) -> list[Block]:
        """A block for each line, except where a sentence runs on over the break."""
        self.end_line()
        groups: list[list[Block]] = []
        for line in self._lines:
            if groups and _runs_on(groups[-1][-1], line):
                groups[-1].append(line)
            else:
                groups.append([line])
        self._lines = []
        return [joined(group) for group in groups]


def mended(blocks: list[Block]) -> list[Block]:
    """Joins a sentence that was cut in two with the Enter key, as in text pasted from a PDF."""
    result: list[Block] = []
    for block in blocks:
        above = result[-1] if result and result[-1].kind in ("paragraph", "item") else None
        is_cut = above and len(above.text) >= WRAPPED_WIDTH and re.search(r"[a-z,]$", above.text)
        if above and is_cut and block.kind == "paragraph" and re.match(r"[a-z]+[ ,.]( |[a-z]|$)", block.text):
            whole = joined([above, block])
            result[-1] = replace(above, text=whole.text, links=whole.links)
        else:
            result.append(block)
    return result


def _runs_on(above: Block, line: Block) -> bool:
    if above.text[-1] in ".!?:" or TYPED_MARKER.match(line.text) or (above.bold and not line.bold):
        return False
    return line.text[0].islower() or above.text[-1] == "," or len(above.text) >= WRAPPED_WIDTH


def joined(blocks: Iterable[Block], separator: str = " ") -> Block:
    """The blocks as one paragraph. Where one ends in punctuation, a space is enough to part it from the next."""
    text, bold = "", True
    links: list[Link] = []
    for block in (block for block in blocks if block.text):
        if text:
            text += " " if text[-1] in ".,:;!?" else separator
        links += [Link(start + len(text), end + len(text), url) for start, end, url in block.links]
        text, bold = text + block.text, bold and (block.bold or block.kind == "heading")
    return Block("paragraph", text, links=tuple(links), bold=bold and bool(text))


def as_item(lines: list[Block], level: int, marker: str) -> list[Block]:
    """Only the first line gets the marker; the rest carry the same item on."""
    return [replace(line, kind="item", level=level, marker="" if at else marker) for at, line in enumerate(lines)]


def with_typed_marker(block: Block) -> Block:
    """A paragraph that starts with a typed bullet or number is a list item."""
    if block.kind != "paragraph" or not (typed := TYPED_MARKER.match(block.text)):
        return block
    cut = typed.end()
    links = tuple(Link(max(start - cut, 0), end - cut, url) for start, end, url in block.links if end > cut)
    return replace(block, kind="item", text=block.text[cut:], marker=f"{typed[1]}." if typed[1] else "-", links=links)


def could_be_heading(text: str) -> bool:
    short = len(text) <= (200 if text.endswith("?") else 90)
    return short and text[-1] not in ".,;:!" and bool(re.search(r"[^\W\d]{2}", text)) and not CALLOUT.fullmatch(text)


def _stands_out(block: Block) -> bool:
    """Capitals count unless there are figures, as in a postcode or a discount code."""
    in_capitals = block.text.isupper() and not re.search(r"\d", block.text.partition(". ")[2] or block.text)
    return block.kind == "paragraph" and not block.links and (block.bold or (in_capitals and len(block.text) > 5))


def with_implied_structure(blocks: list[Block]) -> list[Block]:
    """Many authors make a heading by pressing Bold or Caps Lock, and a list by typing its markers."""
    levels = [0]
    result = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        leads = following and following.kind != "heading" and (not following.bold or following.kind == "row")
        if block.kind == "heading":
            levels = [level for level in levels if level < block.level] + [block.level] * bool(block.text) or [0]
        elif leads and _stands_out(block) and could_be_heading(block.text):
            block = replace(block, kind="heading", level=levels[-1] + 1)
        result.append(with_typed_marker(block))
    return result
