"""Names each paragraph's role, and ranks the headings and list items."""

import re
from dataclasses import replace

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.pdf.extract import Outline
from knowledge_base.documents.pdf.layout import NUMBER, Page, letters_of, usual_size
from knowledge_base.documents.pdf.paragraphs import Paragraph
from knowledge_base.documents.pdf.rows import append_continuation, row_blocks
from knowledge_base.documents.pdf.text import Joiner

Style = tuple[int, bool, int]
"""A heading's size, weight and section-number depth, such that the greater style ranks higher."""


def to_blocks(paragraphs: list[Paragraph], pages: list[Page], outline: Outline) -> list[Block]:
    joiner = Joiner([word for page in pages for word in page.words])
    paragraphs = _join_tables(paragraphs, pages)
    body_size = _body_size(paragraphs)
    blocks: list[Block] = []
    styles: dict[int, Style] = {}
    indents: list[float] = []
    for paragraph in paragraphs:
        first = paragraph.lines[0]
        words = [word for line in paragraph.lines for word in line.words]
        if first.table:
            blocks += row_blocks(first.table, pages, joiner)
            continue
        text, links = joiner.join(words)
        if (first.page, letters_of(text)) in outline or _is_heading(paragraph, text, body_size):
            number = re.match(r"\d+((\.\d+)*)\.? ", text)
            styles[len(blocks)] = round(first.size), first.bold, -number[1].count(".") if number else 0
            blocks.append(Block("heading", text, first.page, links=links))
            indents = []
        elif paragraph.marker:
            indents = [indent for indent in indents if indent < paragraph.indent - 0.7 * first.size]
            indents.append(paragraph.indent)
            number = NUMBER.fullmatch(paragraph.marker)
            text, links = joiner.join(words[1:])
            blocks.append(Block("item", text, first.page, len(indents), f"{number[1]}." if number else "-", links))
        elif any(character.isalnum() for character in text):
            indents = [indent for indent in indents if indent < paragraph.indent - 1]
            blocks.append(Block("paragraph", text, first.page, links=links))
    _rank_headings(blocks, styles, outline)
    # Sideways text has no place in the reading order; it follows its page.
    for page in pages:
        if page.sideways:
            place = next((i for i, block in enumerate(blocks) if (block.page or 0) > page.number), len(blocks))
            blocks.insert(place, Block("paragraph", " ".join(word.text for word in page.sideways), page.number))
    return blocks


def _join_tables(paragraphs: list[Paragraph], pages: list[Page]) -> list[Paragraph]:
    joined: list[Paragraph] = []
    for paragraph in paragraphs:
        line = paragraph.lines[0]
        above = joined[-1].lines[-1] if joined else line
        after_break = line.page > above.page or line.baseline < above.baseline
        if after_break and above.table and line.table and append_continuation(above.table, line.table, pages):
            joined[-1].lines.append(line)
            line.table = above.table
        else:
            joined.append(paragraph)
    return joined


def _body_size(paragraphs: list[Paragraph]) -> float:
    """The size of the prose. Tables count only where there is none, since they are often set smaller."""
    prose = [p for p in paragraphs if not p.lines[0].table and p.lines[-1].text.endswith(".")]
    return usual_size(word for paragraph in prose or paragraphs for line in paragraph.lines for word in line.words)


def _is_heading(paragraph: Paragraph, text: str, body_size: float) -> bool:
    scale = paragraph.lines[0].size / body_size
    if (
        len(text) > 160
        or not re.search(r"[^\W\d]{2}", text)
        or (paragraph.marker and not NUMBER.fullmatch(paragraph.marker))
    ):
        return False
    if text.endswith((".", ",", ";")):
        return scale >= 1.4 and len(paragraph.lines) == 1
    return scale >= 1.15 or (scale >= 0.95 and len(paragraph.lines) <= 2 and all(line.bold for line in paragraph.lines))


def _rank_headings(blocks: list[Block], styles: dict[int, Style], outline: Outline) -> None:
    """The outline's level where it has one; otherwise one below the next greater style."""
    listed = {index: outline.get((blocks[index].page or 0, letters_of(blocks[index].text))) for index in styles}
    levels = {styles[index]: level for index, level in listed.items() if level}
    level = 0
    for style in sorted(set(styles.values()), reverse=True):
        level = levels.setdefault(style, level + 1)
    for index, style in styles.items():
        blocks[index] = replace(blocks[index], level=listed[index] or levels[style])
