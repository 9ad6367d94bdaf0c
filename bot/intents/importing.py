"""Reads a spreadsheet of example messages and their intents."""

from collections import defaultdict

from bot.errors import Refused
from knowledge_base.errors import BadImport
from knowledge_base.spreadsheets import read_table

LONGEST_NAME, LONGEST_EXAMPLE = 100, 1_000
COLUMNS = {"text", "intent"}


def read_examples(content: bytes, name: str = "") -> dict[str, list[str]]:
    """Examples by intent, from CSV, TSV or XLSX. Rows without an intent teach nothing, and are passed over."""
    try:
        table = read_table(name, content, COLUMNS.issubset)
    except BadImport as error:
        raise Refused(str(error)) from error
    if table is None:
        raise Refused("The file needs a header row with the columns 'text' and 'intent'.")
    columns = [column.strip().casefold() for column in table.columns]
    if repeated := [column for column in sorted(COLUMNS) if columns.count(column) > 1]:
        raise Refused(f"The header has the column '{repeated[0]}' more than once. Keep one.")
    places = columns.index("text"), columns.index("intent")
    examples = defaultdict(list)
    for row in table.rows:
        text, intent = (" ".join(row.cells[at].split()) for at in places)
        if intent and not (0 < len(text) <= LONGEST_EXAMPLE and len(intent) <= LONGEST_NAME):
            limits = f"a text of 1 to {LONGEST_EXAMPLE:,} characters and an intent of at most {LONGEST_NAME}"
            raise Refused(f"{row.place} needs {limits}.")
        if intent:
            examples[intent].append(text)
    if not examples:
        raise Refused("The file has no row with both a text and an intent.")
    return examples
