"""Passages as they are read from SQL."""

from typing import Any

from sqlalchemy import Row, select

from knowledge_base.documents.blocks import Link
from knowledge_base.documents.passages import Passage
from knowledge_base.documents.sections import Section, Unit
from knowledge_base.tables import passages, sections

StoredRow = Row[*tuple[Any, ...]]
PASSAGES = select(
    *passages.c["id", "version_id", "section_id", "first_unit", "stop_unit"],
    *sections.c["headings", "text", "units", "links", "anchor", "part"],
).select_from(passages.join(sections))


def passage_of(row: StoredRow) -> Passage:
    units, links = tuple(map(Unit._make, row.units)), tuple(map(Link._make, row.links))
    section = Section(tuple(row.headings), row.text, units, links, row.anchor, row.part)
    return Passage(section, row.first_unit, row.stop_unit)
