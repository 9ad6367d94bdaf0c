"""Reads a CSV file of example messages and their intents."""

import csv
import io
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from typing import Any

from bot.errors import Refused
from knowledge_base.documents.text import decoded

LONGEST_NAME, LONGEST_EXAMPLE = 100, 1_000
COLUMNS = {"text", "intent"}


def read_examples(content: bytes) -> dict[str, list[str]]:
    """Examples by intent. Rows without an intent teach nothing, and are passed over."""
    rows, header = _from_header(decoded(content))
    examples = defaultdict(list)
    try:
        for row in rows:
            cells = dict(zip(header, (" ".join(cell.split()) for cell in row), strict=False))
            text, intent = cells.get("text", ""), cells.get("intent", "")
            if any(cell.strip() for cell in row[len(header) :]):
                raise Refused(f"Line {rows.line_num} has more cells than the header. Put its text in double quotes.")
            if intent and not (0 < len(text) <= LONGEST_EXAMPLE and len(intent) <= LONGEST_NAME):
                limits = f"a text of 1 to {LONGEST_EXAMPLE:,} characters and an intent of at most {LONGEST_NAME}"
                raise Refused(f"Line {rows.line_num} needs {limits}.")
            if intent:
                examples[intent].append(text)
    except csv.Error as error:
        raise Refused(f"Line {rows.line_num} is not valid CSV ({error}). Check its quotation marks.") from None
    if not examples:
        raise Refused("The file has no row with both a text and an intent.")
    return examples


def _from_header(text: str) -> tuple[Any, list[str]]:
    """The rows below the header. The delimiter is whichever one makes a header appear, perhaps below a title."""
    for delimiter in ",;\t":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            for row in islice(rows, 20):
                if set(header := [cell.strip().lower() for cell in row]) >= COLUMNS:
                    return rows, header
    raise Refused("The file needs a header row with the columns 'text' and 'intent'.")
