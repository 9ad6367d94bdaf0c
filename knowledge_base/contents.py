"""What a document became, for an admin to check."""

from dataclasses import dataclass

from sqlalchemy import Engine, select

from knowledge_base.documents.sections import Unit
from knowledge_base.tables import documents, passages, sections


@dataclass(frozen=True)
class StoredPassage:
    text: str
    page: int | None


@dataclass(frozen=True)
class StoredSection:
    headings: list[str]
    anchor: str
    part: str
    passages: list[StoredPassage]


def contents_of(engine: Engine, document_id: str, limit: int, offset: int = 0) -> list[StoredSection]:
    """The sections of the version that answers, in order."""
    live = select(documents.c.live_version_id).where(documents.c.id == document_id).scalar_subquery()
    query = select(sections).where(sections.c.version_id == live).order_by(sections.c.id).limit(limit).offset(offset)
    with engine.connect() as connection:
        rows = {row.id: row for row in connection.execute(query)}
        cuts = select(*passages.c["section_id", "first_unit", "stop_unit"]).where(passages.c.section_id.in_(rows))
        found = {row.id: StoredSection(row.headings, row.anchor, row.part, []) for row in rows.values()}
        for section_id, first, stop in connection.execute(cuts.order_by(passages.c.id)):
            row = rows[section_id]
            opening, closing = Unit._make(row.units[first]), Unit._make(row.units[stop - 1])
            found[section_id].passages.append(StoredPassage(row.text[opening.start : closing.end], opening.page))
    return list(found.values())
