"""Finds the tables that have a grid of rules, and their cells."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from knowledge_base.documents.pdf.layout import Box, Line, Page, Row, Table, Word, lines_of, merge_extents

# Rules this near to each other touch, or are one double rule.
TOUCH = 3.5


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


def _positions(points: list[float]) -> list[float]:
    return [start for start, _ in merge_extents([(point, point) for point in points], TOUCH)]


def _join(pieces: list[Rule]) -> list[Rule]:
    """Word processors draw a rule cell by cell."""
    positions = _positions([piece.position for piece in pieces])
    extents = defaultdict(list)
    for position, start, end in pieces:
        extents[positions[bisect(positions, position) - 1]].append((start, end))
    joined = [Rule(position, *extent) for position in extents for extent in merge_extents(extents[position], TOUCH)]
    return [rule for rule in joined if rule.end - rule.start > 8]


def _grids(strokes: list[Box]) -> list[tuple[list[Rule], list[Rule]]]:
    """Each group of horizontal and vertical rules that touch."""
    across = _join([Rule(top, left, right) for left, top, right, bottom in strokes if right - left > bottom - top])
    down = _join([Rule(left, top, bottom) for left, top, right, bottom in strokes if right - left < bottom - top])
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
