"""Rows of a CSV, TSV or XLSX file, as people save them, and exports that read back the same."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from knowledge_base.documents.delimited import OPENING_ROWS, Row, escaped, openings, split_rows
from knowledge_base.documents.packages import COMPOUND_SIGNATURE, ZIP_SIGNATURE
from knowledge_base.documents.text import decoded
from knowledge_base.errors import BadImport, KnowledgeError

__all__ = ["Row", "Table", "read_table", "write_table"]

LARGEST_FILE = 200_000_000
MOST_COLUMNS = 1_000
LONGEST_XLSX_CELL = 32_767

IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """As typed. A column that has values and no name is ""."""
    rows: list[Row]
    """Each has one cell for each column."""


def read_table(name: str, content: bytes, is_header: IsHeader) -> Table | None:
    """The rows below the header, or None if `is_header` accepts no row's stripped, casefolded cells."""
    if len(content) > LARGEST_FILE:
        raise BadImport(f"The file is larger than the limit of {LARGEST_FILE // 10**6} MB. Split it.")
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in (".ods", ".numbers", ".xlsb", ".zip", ".pdf", ".docx"):
        raise BadImport(f"{suffix} files cannot be imported. Save the rows as CSV or XLSX.")
    try:
        # Shops' exports are often misnamed, so the content decides.
        if content.startswith((ZIP_SIGNATURE, COMPOUND_SIGNATURE)):
            return _workbook_table(content, is_header)
        return _delimited_table(decoded(content), is_header)
    except KnowledgeError as error:
        raise BadImport(str(error)) from error


def write_table(suffix: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """`suffix` is ".csv", ".tsv" or ".xlsx". No cell becomes a formula."""
    kind = suffix.lower().removeprefix(".")
    if kind == "xlsx":
        return _write_workbook([columns, *rows])
    text = io.StringIO()
    writer = csv.writer(text, delimiter={"csv": ",", "tsv": "\t"}[kind], quoting=csv.QUOTE_ALL)
    writer.writerows(map(escaped, row) for row in (columns, *rows))
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads accents.


def _write_workbook(rows: list[Sequence[str]]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if len(cell) > LONGEST_XLSX_CELL:
                    raise BadImport(f"Row {number + 1} has a cell that is too long for Excel. Export it as CSV.")
                if cell:
                    sheet.write_string(number, column, cell)
    return file.getvalue()


def _workbook_table(content: bytes, is_header: IsHeader) -> Table | None:
    from knowledge_base.documents.office.workbook import read_sheets

    tables = {}
    for sheet in read_sheets(content):
        rows = [Row(number, cells) for number, cells in sheet.rows.items()]
        if header := _header(rows, is_header):
            body = [row for row in rows if row.number > header.number]
            # A value merged down the rows holds for each of them; one merged across is a note in its first column.
            sheet.merged = [(numbers, columns[:1]) for numbers, columns in sheet.merged]
            sheet.spread_merged({row.number: row.cells for row in body}, "")
            tables[sheet.name] = _table(header, body)
    filled = {name: table for name, table in tables.items() if table.rows}
    if len(filled) < 2:
        return next(iter((filled or tables).values()), None)
    (first, table), *others = filled.items()
    for name, other in others:
        if _folded(other.columns) != _folded(table.columns):
            advice = "Give them the same columns, or hide the one that is not to be imported."
            raise BadImport(f"The sheets '{first}' and '{name}' both hold rows to import, but differ. {advice}")
    return Table(table.columns, [row._replace(sheet=name) for name, part in filled.items() for row in part.rows])


def _delimited_table(text: str, is_header: IsHeader) -> Table | None:
    """The delimiter is the one that makes the first and widest header appear."""
    headers = {mark: header for mark, rows in openings(text).items() if (header := _header(rows, is_header))}
    if not headers:
        return None
    delimiter, header = max(headers.items(), key=lambda pair: (pair[1].width > 1, -pair[1].number, pair[1].width))
    return _table(header, [row for row in split_rows(text, delimiter, header) if row.number > header.number])


def _header(rows: list[Row], is_header: IsHeader) -> Row | None:
    """A lone cell that would pass, such as "Product", is only a title if a wider header follows."""
    found = [row for row in rows[:OPENING_ROWS] if is_header(_folded(row.cells))]
    return next((row for row in found if row.width > 1), found[0] if found else None)


def _table(header: Row, rows: list[Row]) -> Table:
    rows = [row for row in rows if row.cells != header.cells]
    width = max(len(row.cells) for row in (header, *rows))
    if width > MOST_COLUMNS:
        raise BadImport(f"The file has {width:,} columns, and the limit is {MOST_COLUMNS:,}.")
    for row in (header, *rows):
        row.cells.extend([""] * (width - len(row.cells)))
    used = [at for at in range(width) if header.cells[at].strip() or any(row.cells[at].strip() for row in rows)]
    if len(used) < width:
        header, *rows = (Row(row.number, [row.cells[at] for at in used]) for row in (header, *rows))
    return Table(header.cells, rows)


def _folded(cells: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]
