"""Notices: what the shop wants said whenever a product or a topic comes up."""

import time
import uuid
from dataclasses import asdict, dataclass, replace
from typing import Literal

from sqlalchemy import JSON, Column, Double, Engine, String, Table, Text, delete, func, insert, select, update

from knowledge_base.errors import NotFound
from knowledge_base.faq.entries import BadEntry, check_characters, one_line
from knowledge_base.tables import metadata

LONGEST_TEXT, LONGEST_SUBJECT, MOST_SUBJECTS, MOST_NOTICES = 2_000, 200, 100, 500

notices = Table(
    "notices",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("text", Text, nullable=False),
    Column("products", JSON, nullable=False),
    Column("topics", JSON, nullable=False),
    Column("mode", String(16), nullable=False),
    Column("ends_at", Double),
    Column("created_at", Double, nullable=False),
)


@dataclass(frozen=True)
class Notice:
    text: str
    products: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    """Words or phrases."""
    mode: Literal["before", "instead"] = "before"
    ends_at: float | None = None

    @property
    def has_ended(self) -> bool:
        return self.ends_at is not None and self.ends_at <= time.time()

    def checked(self) -> "Notice":
        products, topics = (
            tuple(dict.fromkeys(filter(None, map(one_line, each)))) for each in (self.products, self.topics)
        )
        text, subjects = "\n".join(self.text.strip().splitlines()), products + topics
        if not 0 < len(text) <= LONGEST_TEXT:
            raise BadEntry(f"Write the notice's text, in at most {LONGEST_TEXT:,} characters.")
        if not 0 < len(subjects) <= MOST_SUBJECTS:
            raise BadEntry(f"Name at least one product or topic for the notice, and at most {MOST_SUBJECTS}.")
        if any(len(subject) > LONGEST_SUBJECT or not any(map(str.isalnum, subject)) for subject in subjects):
            raise BadEntry(f"Each product or topic needs a word, and can have {LONGEST_SUBJECT} characters.")
        check_characters(text, *subjects)
        return replace(self, text=text, products=products, topics=topics)


class Notices:
    """They are few, so every question reads them from SQL."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def all(self, with_ended: bool = True) -> dict[str, Notice]:
        """By id, newest first."""
        query = select(notices).order_by(notices.c.created_at.desc())
        if not with_ended:
            query = query.where(notices.c.ends_at.is_(None) | (notices.c.ends_at > time.time()))
        with self._engine.connect() as connection:
            rows = connection.execute(query).all()
        return {row.id: Notice(row.text, tuple(row.products), tuple(row.topics), row.mode, row.ends_at) for row in rows}

    def get(self, id: str) -> Notice:
        if (notice := self.all().get(id)) is None:
            raise _not_found()
        return notice

    def add(self, notice: Notice) -> str:
        if notice.has_ended:
            raise BadEntry("The end time has already passed. Give a later one, or none.")
        id, values = uuid.uuid4().hex, asdict(notice.checked())
        with self._engine.begin() as connection:
            if connection.execute(select(func.count()).select_from(notices)).scalar_one() >= MOST_NOTICES:
                raise BadEntry(f"There are {MOST_NOTICES} notices already. Delete those that have ended.")
            connection.execute(insert(notices).values(id=id, created_at=time.time(), **values))
        return id

    def update(self, id: str, notice: Notice) -> None:
        with self._engine.begin() as connection:
            if not connection.execute(update(notices).where(notices.c.id == id), asdict(notice.checked())).rowcount:
                raise _not_found()

    def remove(self, id: str) -> None:
        with self._engine.begin() as connection:
            if not connection.execute(delete(notices).where(notices.c.id == id)).rowcount:
                raise _not_found()


def _not_found() -> NotFound:
    return NotFound("There is no such notice. It may have been deleted.")
