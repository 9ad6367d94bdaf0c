"""Rows of a CSV, TSV or XLSX file, as people save them, and exports that read back the same."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from knowledge_base.documents.packages import COMPOUND_SIGNATURE, ZIP_SIGNATURE
from knowledge_base.documents.text import decoded
from knowledge_base.errors import BadImport, KnowledgeError

LARGEST_FILE = 200_000_000
MOST_ROWS, MOST_COLUMNS = 1_000_000, 1_000
HEADER_WITHIN = 50
LONGEST_XLSX_CELL = 32_767
DELIMITERS = ",;\t|"
DELIMITER_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
# A spreadsheet would run such a cell, unless an apostrophe comes first. A plain number is harmless.
FORMULA = re.compile(r"(?![+-]?[\d.,]+\Z)'*(?:\s*[=+\-@]|[\t\r])")

IsHeader = Callable[[list[str]], bool]

csv.field_size_limit(LARGEST_FILE)


class Row(NamedTuple):
    number: int
    """As the user's spreadsheet shows it."""
    cells: list[str]
    """As typed, one for each column."""
    sheet: str = ""
    """Set where the table's rows come from several sheets."""

    @property
    def place(self) -> str:
        """Starts a message about this row."""
        return f"Row {self.number} of the sheet '{self.sheet}'" if self.sheet else f"Row {self.number}"


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """As typed. A column that has values and no name is ""."""
    rows: list[Row]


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
    writer.writerows([f"'{cell}" if FORMULA.match(cell) else cell for cell in row] for row in (columns, *rows))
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
        if len(sheet.rows) > MOST_ROWS:
            raise _too_many_rows()
        rows = [Row(number, cells) for number, cells in sheet.rows.items()]
        if header := _header(rows, is_header):
            tables[sheet.name] = _table(header, [row for row in rows if row.number > header.number])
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
    if not (found := split_rows(text, is_header)):
        return None
    header, rows = found
    rows = [row for row in rows if row.number > header.number]
    return _table(header, rows)


def split_rows(text: str, is_header: IsHeader) -> tuple[Row, list[Row]] | None:
    """The header and every row, those above it too. The delimiter is the one that makes the widest header appear."""
    delimiters = DELIMITERS
    if stated := DELIMITER_LINE.match(text):
        delimiters, text = stated[1], text[stated.end() :]
    headers = {}
    for delimiter in delimiters:
        with suppress(csv.Error):
            if header := _header(_rows(text[:1_000_000], delimiter, strict=False), is_header):
                headers[delimiter] = header
    if not headers:
        return None
    delimiter = max(headers, key=lambda mark: (_width(headers[mark]) > 1, -headers[mark].number, _width(headers[mark])))
    header = headers[delimiter]
    try:
        rows = list(_rows(text, delimiter))
    except BadImport:
        if delimiter != "\t" or text.startswith('"'):
            raise
        rows = list(_rows(text, delimiter, quoted=False))  # Many programs write TSV without any quoting.
    for row in rows:
        if row.number > header.number and "".join(row.cells[len(header.cells) :]).strip():
            advice = f"Put double quotes around text that contains {delimiter!r}."
            raise BadImport(f"{row.place} has more cells than the header. {advice}")
    return header, rows


def _rows(text: str, delimiter: str, strict: bool = True, quoted: bool = True) -> Iterator[Row]:
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    lines = io.StringIO(text, newline="")
    number = 0
    try:
        reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=strict)
        escaped = "'" in text
        for number, cells in enumerate(reader, 1):
            if number > MOST_ROWS + HEADER_WITHIN:
                raise _too_many_rows()
            if escaped:
                cells = [cell[1:] if cell[:1] == "'" and FORMULA.match(cell, 1) else cell for cell in cells]
            if any(cells):
                yield Row(number, cells)
    except csv.Error as error:
        advice = "Check its quotation marks: one inside a quoted cell is written twice."
        raise BadImport(f"Row {number + 1} is not valid CSV ({error}). {advice}") from None


def _header(rows: Iterable[Row], is_header: IsHeader) -> Row | None:
    """A lone cell that would pass, such as "Product", is only a title if a wider header follows."""
    found = [row for row in islice(rows, HEADER_WITHIN) if is_header(_folded(row.cells))]
    return next((row for row in found if _width(row) > 1), found[0] if found else None)


def _table(header: Row, rows: list[Row]) -> Table:
    rows = [row for row in rows if row.cells != header.cells and any(map(str.strip, row.cells))]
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


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _too_many_rows() -> BadImport:
    return BadImport(f"The file has more than the limit of {MOST_ROWS:,} rows. Split it.")
