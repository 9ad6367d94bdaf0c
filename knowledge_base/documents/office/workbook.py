"""An Excel workbook's visible sheets, as text."""

import warnings
from dataclasses import dataclass, field
from typing import Any, TypeVar

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from knowledge_base.documents.office.cells import shown
from knowledge_base.documents.packages import office_file
from knowledge_base.errors import DocumentTooLarge, UnreadableDocument

MOST_CELLS = 10_000_000

Value = TypeVar("Value")

# It warns of what would be lost on saving, and nothing is saved.
warnings.filterwarnings("ignore", module="openpyxl")


@dataclass
class Sheet:
    """Rows are numbered from 1, as Excel shows them, and columns from 0."""

    name: str
    rows: dict[int, list[str]] = field(default_factory=dict)
    """Only those with text, each up to its last cell with text."""
    bold_rows: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[range, range]] = field(default_factory=list)
    """The rows and columns of each merged cell."""
    links: dict[tuple[int, int], str] = field(default_factory=dict)

    def spread_merged(self, rows: dict[int, list[Value]], empty: Value) -> None:
        """Repeats each merged cell's value wherever it reaches, in rows that have text of their own."""
        width, last = max(map(len, rows.values()), default=0), max(rows, default=0)
        for numbers, columns in self.merged:
            if columns.start < len(rows.get(numbers.start, ())):
                value, stop = rows[numbers.start][columns.start], min(columns.stop, width)
                for row in filter(None, map(rows.get, range(numbers.start, min(numbers.stop, last + 1)))):
                    row += [empty] * (stop - len(row))
                    row[columns.start : stop] = [value] * (stop - columns.start)


def read_sheets(content: bytes, most_cells: int = MOST_CELLS) -> list[Sheet]:
    with office_file(content, "Excel", ".xlsx") as file:
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        return [_sheet(book, source, most_cells) for source in book.worksheets if source.sheet_state == "visible"]


class _Parser(WorkSheetParser):
    """Only openpyxl's own parser both streams the cells and reports what is hidden, merged or linked."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        # Scripts save formulas without their results, and the cell would pass for an empty one.
        if cell["value"] is None and element.get("t") != "str" and element.find(FORMULA_TAG) is not None:
            advice = "Open the file in Excel and save it again."
            raise UnreadableDocument(f"The formula in cell {element.get('r')} was saved without its result. {advice}")
        return cell


def _sheet(book: Any, source: Any, most_cells: int) -> Sheet:
    dates = book.epoch, book._date_formats, book._timedelta_formats
    parser: Any = _Parser(source._get_source(), source._shared_strings, True, *dates)
    looks = [ReadOnlyCell(source, 1, 1, None, style_id=style) for style in range(len(book._cell_styles))]
    formats = {style: look.number_format for style, look in enumerate(looks)}
    bold = {style for style, look in enumerate(looks) if book._fonts and look.font.b}
    sheet, count = Sheet(source.title), 0
    for number, cells in parser.parse():
        row: list[str] = []
        cells = [cell for cell in cells if cell["value"] is not None and cell["data_type"] != "e"]
        for cell in cells:
            row += [""] * (cell["column"] - 1 - len(row))
            value, number_format = cell["value"], formats.get(cell["style_id"], "General")
            row.append(_text(value) if isinstance(value, str) else shown(value, number_format))
        if "".join(row).strip():
            sheet.rows[number] = row
            if all(cell["style_id"] in bold for cell in cells):
                sheet.bold_rows.add(number)
        if (count := count + len(row)) > most_cells:
            raise DocumentTooLarge(f"The sheet '{sheet.name}' has more than {most_cells:,} cells. Split it.")
    _add_layout(sheet, parser)
    if parser.hyperlinks.hyperlink and (path := get_rels_path(source._worksheet_path)) in book._archive.namelist():
        targets = {relation.id: relation.Target for relation in get_dependents(book._archive, path)}
        for link in (link for link in parser.hyperlinks.hyperlink if link.id in targets):
            rows, columns = _area(link.ref)
            sheet.links[rows.start, columns.start] = targets[link.id] + (f"#{link.location}" if link.location else "")
    return sheet


def _text(value: str) -> str:
    """Excel writes some characters as "_x000D_". PostgreSQL cannot store a NUL, nor can UTF-8 hold half a pair."""
    if "_x" not in value:
        return value
    return unescape(value).replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _add_layout(sheet: Sheet, parser: Any) -> None:
    sheet.hidden_rows = {int(row) for row, look in parser.row_dimensions.items() if look.get("hidden") in ("1", "true")}
    for look in parser.column_dimensions.values():
        if look.get("hidden") in ("1", "true"):
            sheet.hidden_columns.update(range(int(look["min"]) - 1, int(look["max"])))
    sheet.merged = [_area(cell.ref) for cell in parser.merged_cells.mergeCell] if parser.merged_cells else []


def _area(reference: str) -> tuple[range, range]:
    left, top, right, bottom = (edge or 1 for edge in range_boundaries(reference))
    return range(top, bottom + 1), range(left - 1, right)
