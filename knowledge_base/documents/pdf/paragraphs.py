"""Gathers wrapped lines into paragraphs and list items, also across columns and pages."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from knowledge_base.documents.pdf.layout import BULLET, NUMBER, SENTENCE_END, Line, is_marker, usual_size

_NEVER_LAST = {"a", "an", "the", "and", "or", "of", "to", "with", "for", "your"}


@dataclass
class Paragraph:
    lines: list[Line]
    indent: float
    """From the left edge of its column."""
    marker: str = ""
    room: float = 0
    """The width that its last line leaves unused."""


def gather_paragraphs(columns: list[list[Line]]) -> list[Paragraph]:
    spacing = _line_spacing(columns)
    body_size = usual_size(word for lines in columns for line in lines if not line.table for word in line.words)
    page_left = min((line.left for lines in columns for line in lines), default=0)
    paragraphs: list[Paragraph] = []
    for lines in columns:
        left = min(line.left for line in lines)
        # A page that holds only the rest of a nested list does not show its own margin.
        left = page_left if left - page_left < 8 * body_size else left
        for line, margin in zip(lines, _right_margins(lines, spacing), strict=True):
            if line is lines[0]:
                paragraph = _interrupted(paragraphs, line, body_size)
                if paragraph and paragraph.lines[-1].text == line.text and not line.text.endswith("."):
                    continue  # Browsers print a line that a page break cuts on both pages.
            else:
                paragraph = paragraphs[-1] if _wraps(paragraphs[-1], line, spacing, body_size) else None
            if paragraph is None or _starts_item(line, paragraph):
                paragraphs.append(paragraph := Paragraph([], line.left - left, _marker(line)))
            paragraph.lines.append(line)
            paragraph.room = margin - line.right
    return paragraphs


def _runs_on(above: Line, line: Line) -> bool:
    if SENTENCE_END.search(above.text):
        return False
    return line.text[0].islower() or above.words[-1].text in _NEVER_LAST


def _line_spacing(columns: list[list[Line]]) -> dict[float, float]:
    """By font size, the widest step from one baseline to the next within a paragraph."""
    steps: dict[float, Counter[int]] = defaultdict(Counter)
    for lines in columns:
        for above, line in pairwise(lines):
            step = line.baseline - above.baseline
            if above.size == line.size and _runs_on(above, line) and line.size * 0.9 < step < line.size * 2.6:
                steps[line.size][round(step)] += 1
    sizes = {line.size for lines in columns for line in lines}
    return {size: 1.15 * steps[size].most_common(1)[0][0] if steps[size] else 1.55 * size for size in sizes}


def _right_margins(lines: list[Line], spacing: dict[float, float]) -> list[float]:
    """How far each line could have run. Beside a picture, that is less than the column's width."""
    groups = [[lines[0]]]
    for above, line in pairwise(lines):
        if line.baseline - above.baseline > spacing[line.size]:
            groups.append([])
        groups[-1].append(line)
    widest = max(line.right for line in lines)
    if not any(_runs_on(*pair) for pair in pairwise(lines)):
        # Nothing wraps, so the longest line may be far from the margin.
        widest = max(widest, lines[0].left + 30 * lines[0].size)
    margins = []
    for group in groups:
        wrapped = any(_runs_on(*pair) for pair in pairwise(group))
        margins += [max(line.right for line in group) if wrapped else widest] * len(group)
    return margins


def _is_full(paragraph: Paragraph, line: Line) -> bool:
    """The next line's first word would not have fitted, give or take a ragged edge."""
    return paragraph.room < line.words[0].right - line.left + 1.5 * line.size


def _hangs(line: Line, item: Paragraph) -> bool:
    return abs(line.left - item.lines[0].words[1].left) < 1


def _same_size(above: Line, line: Line) -> bool:
    return not (above.table or line.table) and abs(above.size - line.size) <= 0.06 * line.size


def _wraps(paragraph: Paragraph, line: Line, spacing: dict[float, float], body_size: float) -> bool:
    above, step = paragraph.lines[-1], line.baseline - paragraph.lines[-1].baseline
    if not _same_size(above, line) or line.left > above.right or line.right < above.left:
        return False
    if _runs_on(above, line):
        # An inline picture pushes lines apart.
        return step <= spacing[line.size] * (1.35 if _is_full(paragraph, line) else 1)
    if step > spacing[line.size] or (all(line.bold for line in paragraph.lines) and not line.bold):
        return False
    if line.size > 1.15 * body_size and not SENTENCE_END.search(above.text):
        return not re.match(r"\d+\.", line.text)
    if paragraph.marker and _hangs(line, paragraph):
        return True
    if SENTENCE_END.search(above.text):
        shift = line.left - above.left
        is_first_indented = len(paragraph.lines) == 1 and not paragraph.marker and shift < 0
        if (abs(shift) > line.size / 2 and not is_first_indented) or (line.bold and not above.bold):
            return False
    return _is_full(paragraph, line)


def _interrupted(paragraphs: list[Paragraph], line: Line, body_size: float) -> Paragraph | None:
    """The paragraph that `line` continues after a column or page break, looking past footnotes."""
    for paragraph in reversed(paragraphs[-8:]):
        above = paragraph.lines[-1]
        if above.table or above.size > 0.93 * line.size:
            is_prose = _same_size(above, line) and line.size < 1.15 * body_size
            return paragraph if is_prose and _goes_on(paragraph, line) else None
    return None


def _goes_on(paragraph: Paragraph, line: Line) -> bool:
    above = paragraph.lines[-1]
    if _runs_on(above, line):
        return True
    if above.bold != line.bold or not SENTENCE_END.search(above.text):
        return above.bold == line.bold and _is_full(paragraph, line)
    # After a full stop, it takes a line with no room at all, and then one too long for a title.
    is_packed = len(paragraph.lines) > 1 and paragraph.room < line.words[0].right - line.left
    return is_packed and not paragraph.marker and line.right - line.left > 0.8 * (above.right - above.left)


def _marker(line: Line) -> str:
    first = line.words[0].text
    has_text = any(not is_marker(word.text) for word in line.words[1:])
    return first if is_marker(first) and has_text and not line.table else ""


def _starts_item(line: Line, paragraph: Paragraph) -> bool:
    """A dash or a "12." may also be what a wrapped sentence happens to go on with."""
    marker, above = _marker(line), paragraph.lines[-1]
    if not marker:
        return False
    if (BULLET.fullmatch(marker) and marker not in "-–—") or SENTENCE_END.search(above.text):
        return True
    if paragraph.marker:
        return not (_hangs(line, paragraph) and _is_full(paragraph, line))
    is_first = (number := NUMBER.fullmatch(marker)) and number[1] in "1a"
    return bool(is_first) or line.left > above.left + 1 or not _is_full(paragraph, line)
