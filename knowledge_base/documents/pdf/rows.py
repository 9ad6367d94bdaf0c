"""Turns tables into rows that can be understood alone, each with its column names."""

from dataclasses import replace

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.pdf.layout import BULLET, SENTENCE_END, Page, Row, Table, Word, lines_of
from knowledge_base.documents.pdf.text import Joiner
from knowledge_base.documents.tables import AMOUNT, reads_like_header, row_block


def append_continuation(table: Table, more: Table, pages: list[Page]) -> bool:
    """Adds the rows that follow a page break, unless they are a table of their own."""
    rows = more.rows
    if [_plain(cell) for cell in rows[0]] == [_plain(cell) for cell in table.rows[0]]:
        rows, table.repeats_header = rows[1:], True
    elif not more.lines_up_with(table) or _looks_like_header(rows, pages):
        return False
    if rows and not rows[0][0]:
        table.rows[-1] = [cell + rest for cell, rest in zip(table.rows[-1], rows[0], strict=True)]
        rows = rows[1:]
    table.rows += rows
    return True


def row_blocks(table: Table, pages: list[Page], joiner: Joiner) -> list[Block]:
    rows, blocks = table.rows, []
    while len(rows) > 1 and len(_distinct(rows[0])) == 1 and rows[0][0]:
        blocks.append(_row_block([], rows[0], joiner))  # A title across the table.
        rows = rows[1:]
    columns: list[str] = []
    if len(rows) > 1 and (table.repeats_header or _looks_like_header(rows, pages) or _reads_like_header(rows)):
        # A header cell merged down into the next row shows that the header has two tiers.
        tiers = 2 if len(rows) > 2 and rows[0][0] is rows[1][0] else 1
        columns = [
            joiner.join([word for cell in _distinct(list(cells)) for word in cell])[0].rstrip(":")
            for cells in zip(*rows[:tiers], strict=True)
        ]
        rows = rows[tiers:]
    return blocks + [_row_block(columns, row, joiner) for row in rows]


def _plain(cell: list[Word]) -> str:
    return " ".join(word.text for word in cell)


def _distinct(cells: Row) -> Row:
    return list({id(cell): cell for cell in cells if cell}.values())


def _looks_like_header(rows: list[Row], pages: list[Page]) -> bool:
    """The first row is set off from the next two by weight or shading. Two, because of zebra stripes."""
    looks = []
    for row in rows[:3]:
        word = _distinct(row)[-1][0]
        shade = [colour for box, colour in pages[word.page - 1].fills if box.holds(word) and min(colour) < 255]
        looks.append((all(word.bold for word in _distinct(row)[-1]), shade[-1:]))
    (bold, shade), rest = looks[0], looks[1:]
    if bold and not any(look[0] for look in rest):
        return True
    has_values = any(AMOUNT.match(_plain(cell)) for cell in rows[0])
    return bool(shade and rest) and not has_values and all(look[1] != shade for look in rest)


def _reads_like_header(rows: list[Row]) -> bool:
    return reads_like_header([[_plain(cell) for cell in row] for row in rows])


def _row_block(columns: list[str], row: Row, joiner: Joiner) -> Block:
    filled = _distinct(row)
    if len(filled) == 1 and row[0]:
        columns = []
    cells = [joiner.join(_punctuate(cell)) for cell in (row if columns else filled)]
    return row_block(columns, cells, max(cell[0].page for cell in filled))


def _punctuate(cell: list[Word]) -> list[Word]:
    """A cell goes on one line, so punctuation takes over from the bullets and subheadings within it."""
    if not any(word.bold or BULLET.fullmatch(word.text) for word in cell) or cell[0].page != cell[-1].page:
        return cell
    words: list[Word] = []
    after_title = False
    for line in lines_of(cell):
        is_item = len(line.words) > 1 and bool(BULLET.fullmatch(line.words[0].text)) and line.text[0] not in "-–—"
        is_titled = after_title and not line.bold and line.text[0].isupper()
        if words and (is_item or is_titled) and not SENTENCE_END.search(words[-1].text):
            words[-1] = replace(words[-1], text=words[-1].text.rstrip(",;") + (":" if is_titled else ";"))
        after_title = line.bold and (not words or bool(SENTENCE_END.search(words[-1].text)))
        words += line.words[is_item:]
    return words
