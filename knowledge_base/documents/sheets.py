"""A spreadsheet as a document: a line for each row, or a section for each question."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile
from typing import TYPE_CHECKING

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.delimited import Row, openings, split_rows
from knowledge_base.documents.markdown import markdown_blocks
from knowledge_base.documents.prose import WEB_ADDRESS, Prose, with_typed_marker
from knowledge_base.documents.tables import AMOUNT, Cell, Grid, filled, table_blocks
from knowledge_base.documents.text import decoded
from knowledge_base.documents.web.markup import read_fragment
from knowledge_base.errors import DocumentTooLarge
from knowledge_base.faq.audiences import audience_of
from knowledge_base.faq.entries import BadEntry

if TYPE_CHECKING:
    from knowledge_base.documents.office.workbook import Sheet

# With its column's name a cell is two words or more, so this many already reach the limit on words.
MOST_CELLS = 1_000_000
MARKUP = re.compile(r"</(p|li|div|b|strong|a|span|em|h[1-6])>|<br ?/?>", re.IGNORECASE)
UNNAMED_SHEET = re.compile(r"(?i)(sheet|tabelle|feuil|hoja|blad|foglio) ?\d*")
# The bookkeeping in a QnA Maker export.
UNSAID_COLUMNS = {"source", "metadata", "suggestedquestions", "iscontextonly", "prompts", "qnaid"}


def read_delimited(content: bytes) -> list[Block]:
    text = decoded(content)
    delimiter, opening = max(openings(text).items(), key=lambda option: _regularity(*option))
    if not opening:
        return []
    rows = split_rows(text, delimiter, opening[_first_wide([row.width for row in opening])])
    _check_size(sum(row.width for row in rows))
    return _blocks([[_cell(cell) for cell in row.cells] for row in rows])


def read_workbook(content: bytes) -> list[Block]:
    from knowledge_base.documents.office.workbook import read_sheets

    blocks: list[Block] = []
    sheets = read_sheets(content, MOST_CELLS)
    _check_size(sum(bool(cell) for sheet in sheets for row in sheet.rows.values() for cell in row))
    for sheet in sheets:
        if own := [block for grid in _grids(sheet) for block in _blocks(grid)]:
            blocks += [Block("heading", "" if UNNAMED_SHEET.fullmatch(sheet.name) else sheet.name), *own]
        if sheet.hidden_rows & sheet.rows.keys():  # A filter that was left on hides rows too.
            blocks.append(Block("unread", f"The hidden rows of the sheet '{sheet.name}' were left out."))
    return blocks


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        advice = "Split it, or import it into the catalogue."
        raise DocumentTooLarge(f"The file has {cells:,} cells, and the limit is {MOST_CELLS:,}. {advice}")


def _regularity(delimiter: str, rows: list[Row]) -> tuple[int, bool]:
    """The right delimiter cuts all rows below the title into as many cells. Commas also do that to decimals."""
    widths = Counter(dropwhile(lambda width: width < 2, (len(row.cells) for row in rows)))
    regular = max((count for width, count in widths.items() if width > 1), default=0)
    return 3 * regular - widths.total() if regular else -len(rows), delimiter != ","


def _first_wide(widths: list[int]) -> int:
    """Where the table starts, below its title and notes."""
    usual = sorted(widths)[len(widths) * 3 // 4]
    return next((at for at, width in enumerate(widths) if width > max(1, usual / 2)), 0)


def _cell(text: str, url: str = "", bold: bool = False) -> Cell:
    if MARKUP.search(text):
        return Cell([_demoted(block) for block in read_fragment(text) if block.text])
    prose = Prose()
    for line in text.splitlines():
        prose.add(line, url if WEB_ADDRESS.match(url) else "", bold)
        prose.end_line()
    return Cell(prose.take())


def _demoted(block: Block) -> Block:
    """A heading within a cell must not take in the rows that follow."""
    return replace(block, kind="paragraph") if block.kind == "heading" else block


def _grids(sheet: "Sheet") -> Iterator[Grid]:
    """The visible cells of each table on the sheet. Another starts with names in bold below an empty row."""
    cells = {
        number: [
            _cell(text, sheet.links.get((number, at), ""), number in sheet.bold_rows) for at, text in enumerate(row)
        ]
        for number, row in sheet.rows.items()
    }
    sheet.spread_merged(cells, Cell([]))
    grid: Grid = []
    for number in sorted(cells.keys() - sheet.hidden_rows):
        row = [cell for at, cell in enumerate(cells[number]) if at not in sheet.hidden_columns]
        are_names = number in sheet.bold_rows and not any(AMOUNT.match(cell.text) for cell in row)
        below = number + (len(filled(row)) == 1)  # Its title may come first.
        starts = are_names and below in sheet.bold_rows and len(filled(cells.get(below, []))) > 1
        if starts and number - 1 not in cells and grid:
            yield grid
            grid = []
        if filled(row):
            grid.append(row)
    if grid:
        yield grid


def _blocks(grid: Grid) -> list[Block]:
    widths = [sum(bool(cell.blocks) for cell in row) if len(filled(row)) > 1 else 1 for row in grid[:50]]
    start = _first_wide(widths)
    above = [block for row in grid[:start] for block in table_blocks([row])]
    names = [cell.text.casefold().removesuffix("s") for cell in grid[start]]
    if "question" in names and "answer" in names:
        return above + list(_answers(grid[start:], names.index("question"), names.index("answer")))
    # In a spreadsheet, a wide first row without figures is the header, however long its names.
    if widths[start] > 2 and not any(map(AMOUNT.match, names)):
        for cell in grid[start]:
            cell.is_header = True
    return above + table_blocks(grid[start:], may_be_layout=False)


def _answers(grid: Grid, question: int, answer: int) -> Iterator[Block]:
    header, *rows = grid
    others = [at for at, cell in enumerate(header) if cell.text.casefold() not in UNSAID_COLUMNS]
    others = [at for at in others if at not in (question, answer) and header[at].blocks]
    rows = [row + [Cell([])] * (len(header) - len(row)) for row in rows]
    public = [row for row in rows if _is_public(header, row)]
    if len(public) < len(rows):
        advice = "Import the file into the FAQ to use them."
        yield Block("unread", f"Questions that are not marked as public were left out. {advice}")
    for row in public:
        if row[answer].blocks:
            yield Block("heading", row[question].text, level=2)
            lines = [line for block in row[answer].blocks for line in _as_markdown(block)]
            yield from lines[1:] if lines[1:] and lines[0].text == row[question].text else lines
            if details := [f"{header[at].text}: {row[at].text}" for at in others if row[at].blocks]:
                yield Block("row", "; ".join(details))


def _is_public(header: list[Cell], row: list[Cell]) -> bool:
    try:
        return audience_of((name.text, cell.text) for name, cell in zip(header, row, strict=False)) in (None, "public")
    except BadEntry:
        return False


def _as_markdown(block: Block) -> list[Block]:
    """QnA Maker writes Markdown, with a backslash and an n for each line break."""
    if not re.search(r"\\n\\n|\]\(|\*\*", block.text):
        return [with_typed_marker(block)]
    return [_demoted(line) for line in markdown_blocks(block.text.replace("\\n", "\n")) if line.text]
