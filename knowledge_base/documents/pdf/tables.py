"""Finds the tables that have no grid, by gaps that line up from row to row."""

from bisect import bisect
from itertools import pairwise

from knowledge_base.documents.pdf.layout import Extents, Line, Row, Table, Word, is_marker, merge_extents


def find_aligned_tables(columns: list[list[Line]]) -> list[list[Line]]:
    """The same lines, with each table that has no grid folded into one of them."""
    folded: list[list[Line]] = []
    for lines, following in zip(columns, [*columns[1:], []], strict=False):
        _split_at_tab_stops(lines)
        done: list[Line] = []
        index = 0
        while index < len(lines):
            continued = folded[-1][-1].table if folded and not done else None
            end, table = _aligned_table(lines, index, continued, following)
            done.append(
                Line([word for line in lines[index:end] for word in line.words], table) if table else lines[index]
            )
            index = end if table else index + 1
        folded.append(done)
    return folded


def _split_at_tab_stops(lines: list[Line]) -> None:
    """A column's widest cell leaves no telling gap, but the next cell starts where its neighbours do."""
    stops = [{round(span[0].left, 1) for span in line.spans[1:]} for line in lines]
    for index, line in enumerate(lines):
        near = set().union(*stops[max(index - 3, 0) : index + 4])
        if near and not line.table:
            firsts = {id(span[0]) for span in line.spans}
            for below in lines[index + 1 : index + 4] if len(line.spans) > 1 and line.bold else []:
                firsts |= {id(b) for a, b in pairwise(line.words) if _straddle_gutter(a, b, below)}
            cuts = [i for i, word in enumerate(line.words) if id(word) in firsts or round(word.left, 1) in near]
            line.spans = [line.words[start:end] for start, end in pairwise([*cuts, len(line.words)])]


def _straddle_gutter(before: Word, word: Word, below: Line) -> bool:
    """The two words stand over neighbouring cells, as the names of narrow columns do."""
    return any(
        before.left < left[-1].right <= word.left and before.right <= right[0].left < word.right
        for left, right in pairwise(below.spans)
    )


def _aligned_table(
    lines: list[Line], start: int, continued: Table | None, following: list[Line]
) -> tuple[int, Table | None]:
    """The table that starts at `lines[start]`, if one does, and where it ends."""
    end, extents, paired = _grow(lines, start)
    if len(extents) < 2:
        return end, None
    first, second = lines[start], lines[min(start + 1, end - 1)]
    if len(first.spans) == 1 and not (_continues_cell(first, extents) or _are_staggered(first, second)):
        return end, None
    extents = _fit_header(lines[start:end], extents)
    table = Table(_split_rows([span for line in lines[start:end] for span in line.spans], extents), extents)
    # One row is enough where the rest of the table is on the page before or after.
    goes_on = (
        end == len(lines)
        and following
        and len(following[0].spans) == len(extents) == len(_columns_of(_starts(following[0]), extents))
    )
    is_part = goes_on or (continued and table.lines_up_with(continued))
    return end, table if is_part or (paired > 1 and _is_aligned(table)) else None


def _grow(lines: list[Line], start: int) -> tuple[int, Extents, int]:
    """Takes lines while they keep the columns apart. Also counts those with cells side by side."""
    extents: Extents = []
    accepted, end, paired = extents, start, 0
    for index in range(start, len(lines)):
        line, above = lines[index], lines[max(index - 1, start)]
        gap = (line.baseline - above.baseline) / line.size
        # Until two cells have stood side by side, these are at most the first lines of a tall cell.
        if line.table or gap > (4 if paired else 1.6) or line.size > 1.15 * above.size or index - end > 8:
            break
        grown = merge_extents(extents + [(span[0].left, span[-1].right) for span in line.spans], 1)
        if len(_columns_of([left for left, _ in extents], grown)) < len(extents) and any(
            len(_columns_of(_starts(row), grown)) < len(_columns_of(_starts(row), extents))
            for row in lines[start:index]
        ):
            break
        is_pair = len(line.spans) > 1 or (len(grown) > 1 and _are_staggered(above, line))
        extents, paired = grown, paired + is_pair
        if is_pair or (paired and end == index and gap < 1.6 and _continues_cell(line, extents)):
            accepted, end = extents, index + 1
    return end, accepted, paired


def _starts(line: Line) -> list[float]:
    return [span[0].left for span in line.spans]


def _columns_of(points: list[float], extents: Extents) -> set[int]:
    return {bisect(extents, point, key=lambda extent: extent[0]) - 1 for point in points}


def _are_staggered(above: Line, line: Line) -> bool:
    """A cell that is centred on a taller neighbour has a baseline of its own."""
    return 0 < line.baseline - above.baseline < 0.8 * line.size


def _continues_cell(line: Line, extents: Extents) -> bool:
    return line.left > extents[0][1] or line.text[0].islower()


def _fit_header(lines: list[Line], extents: Extents) -> Extents:
    """A name centred over a wide column may miss the cells below it altogether."""
    named = _columns_of(_starts(lines[0]), extents)
    filled = _columns_of([left for line in lines[1:] for left in _starts(line)], extents)
    if named == filled or len(named) != len(filled):
        return extents
    pairs = zip(sorted(named), sorted(filled), strict=True)
    return merge_extents([(extents[min(pair)][0], extents[max(pair)][1]) for pair in pairs], 1)


def _is_aligned(table: Table) -> bool:
    """Inline icons and justified lines leave gaps too, but only by chance one above the other."""
    aligned = 0
    for cells in zip(*table.rows, strict=True):
        boxes = [(cell[0].left, max(word.right for word in cell)) for cell in cells if cell]
        edges = [(left, right, (left + right) / 2) for left, right in boxes]
        aligned += any(abs(a - b) < 1 for pair in pairwise(edges) for a, b in zip(*pair, strict=True))
    is_list = all(len(row[0]) == 1 and is_marker(row[0][0].text) for row in table.rows)
    return aligned >= max(2, len(table.extents) - 1) and not (is_list and len(table.extents) == 2)


def _split_rows(spans: list[list[Word]], extents: Extents) -> list[Row]:
    """Cells are drawn row by row, which shows where a row ends however its cells wrap."""
    starts = [left for left, _ in extents]
    placed = [(bisect(starts, span[0].left) - 1, span) for span in spans]
    drawn = sorted(placed, key=lambda item: item[1][0].order)
    is_staggered = len({span[0].baseline for span in spans}) == len(spans)
    if is_staggered or any(b[0] < a[0] for a, b in pairwise(drawn)):
        placed = drawn
    rows: list[Row] = []
    previous = len(extents)
    for column, span in placed:
        word, above = span[0], rows[-1][column][-1] if rows and rows[-1][column] else None
        wraps = above is not None and above.bold == word.bold and word.baseline - above.baseline < 1.6 * word.size
        if not rows or (column < previous and not (column and wraps)) or (column == previous == 0 and not wraps):
            rows.append([[] for _ in extents])
        rows[-1][column] += span
        previous = column
    return rows
