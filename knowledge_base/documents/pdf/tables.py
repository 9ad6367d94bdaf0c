"""Finds tables and their cells: by their rules where they have a grid, otherwise by aligned gaps."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from knowledge_base.documents.pdf.layout import Box, Line, Page, Row, Table, Word, is_marker, lines_of

# Rules this near to each other touch, or are one double rule.
TOUCH = 3.5
Extents = list[tuple[float, float]]


class Rule(NamedTuple):
    position: float
    start: float
    end: float

    def covers(self, point: float) -> bool:
        return self.start - TOUCH <= point <= self.end + TOUCH


def find_ruled_tables(page: Page) -> list[Line]:
    """The page's lines, with each ruled table as one of them."""
    words, tables = page.words, []
    for across, down in _grids(page.strokes):
        box = Box(
            min(r.start for r in across),
            min(r.start for r in down),
            max(r.end for r in across),
            max(r.end for r in down),
        )
        inside = [word for word in words if box.holds(word)]
        if inside and (table := _fill_grid(box, across, down, inside)):
            tables.append(Line(_in_order(inside), table))
            words = [word for word in words if not box.holds(word)]
    return sorted(lines_of(words) + tables, key=lambda line: line.baseline)


def _in_order(words: list[Word]) -> list[Word]:
    return [word for line in lines_of(words) for word in line.words]


def _merge(extents: Extents, reach: float) -> Extents:
    merged: Extents = []
    for start, end in sorted(extents):
        if merged and start <= merged[-1][1] + reach:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _positions(points: list[float]) -> list[float]:
    return [start for start, _ in _merge([(point, point) for point in points], TOUCH)]


def _join(pieces: list[Rule]) -> list[Rule]:
    """Word processors draw a rule cell by cell."""
    positions = _positions([piece.position for piece in pieces])
    extents = defaultdict(list)
    for position, start, end in pieces:
        extents[positions[bisect(positions, position) - 1]].append((start, end))
    joined = [Rule(position, *extent) for position in extents for extent in _merge(extents[position], TOUCH)]
    return [rule for rule in joined if rule.end - rule.start > 8]


def _grids(strokes: list[Box]) -> list[tuple[list[Rule], list[Rule]]]:
    """Each group of horizontal and vertical rules that touch."""
    across = _join(
        [Rule(top, left, right) for left, top, right, bottom in strokes if right - left > bottom - top]
    )
    down = _join(
        [Rule(left, top, bottom) for left, top, right, bottom in strokes if right - left < bottom - top]
    )
    grids: list[tuple[list[Rule], set[Rule]]] = []
    for rule in across:
        rules, met = (
            [rule],
            {other for other in down if other.covers(rule.position) and rule.covers(other.position)},
        )
        if met:
            for grid in [grid for grid in grids if grid[1] & met]:
                grids.remove(grid)
                rules, met = rules + grid[0], met | grid[1]
            grids.append((rules, met))
    return [(rules, sorted(met)) for rules, met in grids]


def _fill_grid(box: Box, across: list[Rule], down: list[Rule], words: list[Word]) -> Table | None:
    xs = _positions([box.left, box.right, *(rule.position for rule in down)])
    ys = _positions([box.top, box.bottom, *(rule.position for rule in across)])
    if len(xs) < 3 or len(ys) < 2:
        return None
    walls = {
        (bisect(xs, rule.position) - 1, y)
        for rule in down
        for y, band in enumerate(pairwise(ys))
        if rule.covers(sum(band) / 2)
    }
    roofs = {
        (x, bisect(ys, rule.position) - 1)
        for rule in across
        for x, band in enumerate(pairwise(xs))
        if rule.covers(sum(band) / 2)
    }
    # A merged cell is one list, shared by every position that it covers.
    rows: list[Row] = []
    for y in range(len(ys) - 1):
        rows.append([])
        for x in range(len(xs) - 1):
            if x and (x, y) not in walls:
                rows[y].append(rows[y][x - 1])
            else:
                rows[y].append(rows[y - 1][x] if y and (x, y) not in roofs else [])
    for word in _in_order(words):
        rows[bisect(ys[1:-1], word.middle)][bisect(xs[1:-1], word.centre)].append(word)
    rows = [row for row in rows if any(row)]
    if len(rows) <= 3:
        rows = [part for row in rows for part in _split_unruled_rows(row)]
    has_pairs = any(len({id(cell) for cell in row if cell}) > 1 for row in rows)
    # A frame around two columns of text looks like one very tall row.
    is_frame = len(rows) <= 3 and any(len(lines_of(row[0])) > 12 for row in rows)
    return Table(rows, list(pairwise(xs))) if has_pairs and not is_frame else None


def _split_unruled_rows(row: Row) -> list[Row]:
    """Some grids rule the columns and the header, but not the rows."""
    cells = [lines_of(cell) for cell in row]
    wraps = any(line.text[0].islower() for lines in cells for line in lines[1:])
    if len({len(lines) for lines in cells}) > 1 or len(cells[0]) < 3 or wraps:
        return [row]
    return [[line.words for line in lines] for lines in zip(*cells, strict=True)]


def find_aligned_tables(columns: list[list[Line]]) -> list[list[Line]]:
    """The same lines, with each table that has no grid folded into one of them."""
    folded: list[list[Line]] = []
    for lines in columns:
        done: list[Line] = []
        index = 0
        while index < len(lines):
            continued = folded[-1][-1].table if folded and not done else None
            end, table = _aligned_table(lines, index, continued)
            done.append(
                Line([word for line in lines[index:end] for word in line.words], table)
                if table
                else lines[index]
            )
            index = end if table else index + 1
        folded.append(done)
    return folded


def _aligned_table(lines: list[Line], start: int, continued: Table | None) -> tuple[int, Table | None]:
    """The table that starts at `lines[start]`, if one does, and where it ends."""
    extents: Extents = []
    accepted, end, paired = extents, start, 0
    for index in range(start, len(lines)):
        line, above = lines[index], lines[max(index - 1, start)]
        gap = (line.baseline - above.baseline) / line.size
        grown = _merge(extents + [(span[0].left, span[-1].right) for span in line.spans], 0.6 * line.size)
        bridged = any(sum(left <= old[0] <= right for old in extents) > 1 for left, right in grown)
        if line.table or bridged or gap > 4 or line.size > 1.15 * above.size:
            break
        # A cell that is centred on a taller neighbour has a baseline of its own.
        is_pair = len(line.spans) > 1 or (0 < gap < 0.8 and len(grown) > 1)
        if not paired and (
            index - start > 4 or gap > 1.6 or (extents and grown[0][1] >= extents[0][0] > grown[0][0] - 1)
        ):
            break
        extents, paired = grown, paired + is_pair
        if is_pair or (paired and end == index and gap < 1.6 and _continues_cell(line, extents)):
            accepted, end = extents, index + 1
        elif index - end > 8:
            break
    if len(accepted) < 2:
        return end, None
    spans = [span for line in lines[start:end] for span in line.spans]
    table = Table(_split_rows(spans, accepted), accepted)
    if continued and table.lines_up_with(continued):
        return end, table
    return end, table if paired > 1 and _is_aligned(table) else None


def _continues_cell(line: Line, extents: Extents) -> bool:
    return line.left > extents[0][1] or line.text[0].islower()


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
    if any(b[0] < a[0] for a, b in pairwise(drawn)):
        placed = drawn
    rows: list[Row] = []
    previous = len(extents)
    for column, span in placed:
        word, above = span[0], rows[-1][column][-1] if rows and rows[-1][column] else None
        wraps = (
            above is not None and above.bold == word.bold and word.baseline - above.baseline < 1.6 * word.size
        )
        if (
            not rows
            or (column < previous and not (column and wraps))
            or (column == previous == 0 and not wraps)
        ):
            rows.append([[] for _ in extents])
        rows[-1][column] += span
        previous = column
    return rows
