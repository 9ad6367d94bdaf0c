"""The shop's documents: add, replace, restore, list and delete."""

import time
import unicodedata
import uuid
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, Engine, Select, delete, insert, select, update

from knowledge_base.documents.formats import reader_for
from knowledge_base.errors import DocumentTooLarge, UnknownDocument, UnreadableDocument, UnsupportedDocument
from knowledge_base.tables import documents, files, revision, versions

Status = Literal["queued", "processing", "ready", "failed"]
LARGEST_FILE = 100 * 1024 * 1024
LONGEST_NAME = 500


@dataclass(frozen=True)
class Document:
    id: str
    name: str
    version: int
    """The latest upload. Status, error, size and time are this version's."""
    live_version: int | None
    """The version that answers. An earlier one stays live until its replacement is ready."""
    status: Status
    error: str | None
    size: int
    created_at: float


@dataclass(frozen=True)
class Version:
    id: int
    status: Status
    error: str | None
    size: int
    created_at: float


class Library:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, name: str, content: bytes) -> Document:
        """Stores the file as queued. A document of the same name gets it as a new version."""
        name = unicodedata.normalize("NFC", name).strip()
        check_file(name, len(content))
        with self._engine.begin() as connection:
            raise_revision(connection)
            document_id = connection.scalar(select(documents.c.id).where(documents.c.name == name))
            if document_id is None:
                document_id = uuid.uuid4().hex
                connection.execute(insert(documents).values(id=document_id, name=name))
            return _add_version(connection, document_id, content)

    def restore(self, document_id: str, version_id: int) -> Document:
        """Queues an earlier version's file as the newest version."""
        with self._engine.begin() as connection:
            raise_revision(connection)
            wanted = (versions.c.id == version_id, versions.c.document_id == document_id)
            content = connection.scalar(select(files.c.content).join(versions).where(*wanted))
            if content is None:
                raise UnknownDocument("That document has no such version. List its versions to see their ids.")
            return _add_version(connection, document_id, content)

    def delete(self, document_id: str) -> None:
        with self._engine.begin() as connection:
            raise_revision(connection)
            _get(connection, document_id)
            connection.execute(delete(documents).where(documents.c.id == document_id))

    def get(self, document_id: str) -> Document:
        with self._engine.connect() as connection:
            return _get(connection, document_id)

    def is_live(self, version_id: int) -> bool:
        with self._engine.connect() as connection:
            return all_live(connection, [version_id])

    def page(self, limit: int, offset: int = 0) -> list[Document]:
        """The latest uploads first."""
        query = _described().order_by(versions.c.id.desc()).limit(limit).offset(offset)
        with self._engine.connect() as connection:
            return [Document(*row) for row in connection.execute(query)]

    def versions_of(self, document_id: str) -> list[Version]:
        columns = versions.c["id", "status", "error", "size", "created_at"]
        query = select(*columns).where(versions.c.document_id == document_id).order_by(versions.c.id.desc())
        with self._engine.connect() as connection:
            _get(connection, document_id)
            return [Version(*row) for row in connection.execute(query)]


def check_file(name: str, size: int) -> None:
    """Refuses what can be refused without reading the file."""
    if len(name) > LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise UnsupportedDocument(f"Rename the file: at most {LONGEST_NAME} characters, all of them printable.")
    reader_for(name)
    if size == 0:
        raise UnreadableDocument("The file is empty. Check that it was saved, and add it again.")
    if size > LARGEST_FILE:
        raise DocumentTooLarge(f"The file is larger than {LARGEST_FILE >> 20} MB. Split it, or shrink its pictures.")


def raise_revision(connection: Connection) -> None:
    """Call it first in a transaction: the row's lock also puts changes to knowledge in one order."""
    connection.execute(update(revision).values(number=revision.c.number + 1))


def all_live(connection: Connection, version_ids: Collection[int]) -> bool:
    """Whether these versions still answer. In a write transaction, they do so until it commits."""
    query = select(documents.c.id).where(documents.c.live_version_id.in_(version_ids)).with_for_update(read=True)
    return not version_ids or len(connection.execute(query).all()) == len(set(version_ids))


def _add_version(connection: Connection, document_id: str, content: bytes) -> Document:
    row = {"document_id": document_id, "size": len(content), "created_at": time.time(), "status": "queued"}
    version_id = connection.scalar(insert(versions).values(row).returning(versions.c.id))
    connection.execute(insert(files).values(version_id=version_id, content=content))
    connection.execute(update(documents).where(documents.c.id == document_id).values(latest_version_id=version_id))
    return _get(connection, document_id)


def _described() -> Select[*tuple[Any, ...]]:
    return select(
        *documents.c["id", "name", "latest_version_id", "live_version_id"],
        *versions.c["status", "error", "size", "created_at"],
    ).join(versions, versions.c.id == documents.c.latest_version_id)


def _get(connection: Connection, document_id: str) -> Document:
    row = connection.execute(_described().where(documents.c.id == document_id)).first()
    if row is None:
        raise UnknownDocument("No document has that id. It may have been deleted.")
    return Document(*row)
