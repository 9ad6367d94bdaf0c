"""Reads a PDF, which stores only positioned glyphs, back into headings, paragraphs, lists and rows."""

import time

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.pdf.columns import split_columns
from knowledge_base.documents.pdf.extract import extract
from knowledge_base.documents.pdf.furniture import drop_contents, drop_running_lines
from knowledge_base.documents.pdf.grids import find_ruled_tables
from knowledge_base.documents.pdf.paragraphs import gather_paragraphs
from knowledge_base.documents.pdf.structure import to_blocks
from knowledge_base.documents.pdf.tables import find_aligned_tables

__all__ = ["read_pdf"]


def read_pdf(content: bytes, started: float | None = None) -> list[Block]:
    """Raises UnreadableDocument for a damaged, locked or oversized file, and for one without text.

    The time allowed for OCR counts from `started`, on the monotonic clock.
    """
    pages, outline, notes = extract(content, started or time.monotonic())
    for page in pages:
        page.lines = find_ruled_tables(page)
    drop_running_lines(pages)
    columns = [column for page in pages for column in split_columns(page.lines)]
    columns = find_aligned_tables(drop_contents(columns))
    return to_blocks(gather_paragraphs(columns), pages, outline) + notes
