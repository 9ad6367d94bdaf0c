"""Puts a page's lines in reading order by cutting it along the gutters between columns of text."""

from collections import Counter
from itertools import accumulate, pairwise
from statistics import median

from knowledge_base.documents.pdf.layout import Line, is_marker, lines_of


def split_columns(lines: list[Line]) -> list[list[Line]]:
    """Stretches of lines that each read from top to bottom."""
    if not lines:
        return []
    size = median(line.size for line in lines)
    starts = Counter(round(span[0].left) for line in lines for span in line.spans)
    runs = [
        (*_trim(lines, start, end, gutter), gutter)
        for left, count in starts.most_common(8)
        if count > 1 and (gutter := left - size / 2) > min(starts) + 7 * size
        for run in _clear_runs(lines, gutter)
        for start, end in (run, *_sections(lines, *run, gutter))
    ]
    for start, end, gutter in sorted(runs, key=lambda run: run[0] - run[1]):
        if _reads_as_columns(lines[start:end], gutter):
            parts = lines[:start], *_cut(lines[start:end], gutter), lines[end:]
            return [column for part in parts for column in split_columns(part)]
    return [lines]


def _clear_runs(lines: list[Line], gutter: float) -> list[tuple[int, int]]:
    """The stretches of lines in which no text crosses the gutter."""
    crossing = [
        index
        for index, line in enumerate(lines)
        if line.left < gutter < line.right
        and (line.table or any(span[0].left < gutter < span[-1].right for span in line.spans))
    ]
    return [(above + 1, below) for above, below in pairwise([-1, *crossing, len(lines)]) if below - above > 2]


def _sections(lines: list[Line], start: int, end: int, gutter: float) -> list[tuple[int, int]]:
    """The parts of a run that were drawn one after the other, such as columns and a table below them."""
    orders = [[word.order for word in line.words] for line in lines[start:end]]
    drawn_above = list(accumulate(map(max, orders), max))
    drawn_below = list(accumulate(map(min, reversed(orders)), min))[::-1]
    cuts = [start + i for i in range(1, len(orders)) if drawn_above[i - 1] < drawn_below[i]]
    # A table's row is such a part too, but a shorter one.
    return [
        (first, last)
        for first, last in pairwise([start, *cuts, end])
        if sum(line.left < gutter for line in lines[first:last]) > 6
    ]


def _trim(lines: list[Line], start: int, end: int, gutter: float) -> tuple[int, int]:
    """Leaves out short lines above and below the columns, which miss the gutter only by chance."""
    if end - start > 2 and lines[start + 1].baseline - lines[start].baseline > 3 * lines[start].size:
        start += 1
    if end - start > 2 and lines[end - 1].baseline - lines[end - 2].baseline > 3 * lines[end - 1].size:
        end -= 1
    on_right = [index for index in range(start, end) if lines[index].right > gutter]
    if on_right:
        last = lines[on_right[-1]].words[-1].order
        # When the columns are drawn line by line, the left one's tail comes late too, but without a gap.
        for index in range(on_right[-1] + 1, end):
            line = lines[index]
            if line.order > last and line.baseline - lines[index - 1].baseline > 1.6 * line.size:
                return start, index
    return start, end


def _reads_as_columns(lines: list[Line], gutter: float) -> bool:
    """A table has gutters too, but it is drawn row by row, and its cells are short or start afresh."""
    left = [words for line in lines if (words := [word for word in line.words if word.left < gutter])]
    right = [words for line in lines if (words := [word for word in line.words if word.left >= gutter])]
    if len(left) < 2 or len(right) < 2 or right[0][0].baseline >= left[-1][0].baseline - 1:
        return False
    drawn = sorted(left + right, key=lambda words: words[0].order)
    switches = sum((a[0].left < gutter) != (b[0].left < gutter) for a, b in pairwise(drawn))
    paired = len(left) + len(right) - len(lines)
    wordy = all(
        median(map(len, side)) >= 4 or any(is_marker(words[0].text) for words in side) for side in (left, right)
    )
    if switches <= 1 + min(len(left), len(right)) // 8:
        return wordy or paired < 0.8 * min(len(left), len(right))
    flowing = all(sum(words[0].text[0].islower() for words in side) >= len(side) / 2 for side in (left, right))
    return wordy and flowing and switches >= paired


def _cut(lines: list[Line], gutter: float) -> tuple[list[Line], list[Line]]:
    def side(is_left: bool) -> list[Line]:
        words = [word for line in lines if not line.table for word in line.words]
        tables = [line for line in lines if line.table and (line.left < gutter) == is_left]
        text = lines_of(word for word in words if (word.left < gutter) == is_left)
        return sorted(text + tables, key=lambda line: line.baseline)

    return side(True), side(False)
