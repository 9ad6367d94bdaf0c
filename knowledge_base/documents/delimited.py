"""Splits CSV and TSV text into rows."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from knowledge_base.errors import DocumentTooLarge, UnreadableDocument

MOST_ROWS = 1_000_000
# How far down a header, and the pattern of delimiters, is looked for.
OPENING_ROWS = 50
DELIMITERS = ",;\t|"
DELIMITER_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
# Left around rows that were copied from a chat.
FENCE = re.compile(r"```([ct]sv)?")
# A spreadsheet would run such a cell, unless an apostrophe comes first. A plain number is harmless.
FORMULA = re.compile(r"(?![+-]?[\d.,]+\Z)'*(?:\s*[=+\-@]|[\t\r])")

csv.field_size_limit(2**31 - 1)


class Row(NamedTuple):
    number: int
    """As the user's spreadsheet shows it."""
    cells: list[str]
    """As typed."""
    sheet: str = ""
    """Set where the table's rows come from several sheets."""

    @property
    def place(self) -> str:
        """Starts a message about this row."""
        return f"Row {self.number} of the sheet '{self.sheet}'" if self.sheet else f"Row {self.number}"

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def openings(text: str) -> dict[str, list[Row]]:
    """The first rows, as each possible delimiter would split them."""
    stated = DELIMITER_LINE.match(text)
    start = text[:1_000_000]
    return {mark: list(islice(_rows(start, mark), OPENING_ROWS)) for mark in (stated[1] if stated else DELIMITERS)}


def split_rows(text: str, delimiter: str, header: Row) -> list[Row]:
    """Every row that has text, the header and those above it too."""
    try:
        rows = list(_rows(text, delimiter, strict=True))
    except UnreadableDocument:
        if delimiter != "\t" or text.startswith('"'):
            raise
        rows = list(_rows(text, delimiter, quoted=False))  # Many programs write TSV without any quoting.
    for row in rows:
        if row.number > header.number and "".join(row.cells[len(header.cells) :]).strip():
            advice = f"Put double quotes around text that contains {delimiter!r}."
            raise UnreadableDocument(f"{row.place} has more cells than the header. {advice}")
    return rows


def escaped(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def _rows(text: str, delimiter: str, strict: bool = False, quoted: bool = True) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    if DELIMITER_LINE.match(text):
        lines.readline()
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    number = count = 0
    try:
        for number, cells in enumerate(reader, 1):
            if (words := "".join(cells).strip()) and not FENCE.fullmatch(words):
                if (count := count + 1) > MOST_ROWS:
                    raise DocumentTooLarge(f"The file has more than {MOST_ROWS:,} rows. Split it.")
                yield Row(number, [cell[1:] if cell[:1] == "'" and FORMULA.match(cell, 1) else cell for cell in cells])
    except csv.Error as error:
        advice = "Check its quotation marks: one inside a quoted cell is written twice."
        raise UnreadableDocument(f"Row {number + 1} is not valid CSV ({error}). {advice}") from None
