"""The shop's documents: add, replace, restore, label, list and delete."""

import time
import unicodedata
import uuid
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

from sqlalchemy import ColumnElement, Connection, Engine, Select, delete, insert, select, update

from knowledge_base.documents.formats import reader_for
from knowledge_base.errors import (
    DocumentTooLarge,
    KnowledgeError,
    UnknownDocument,
    UnreadableDocument,
    UnsupportedDocument,
)
from knowledge_base.site_tables import pages
from knowledge_base.tables import documents, files, revision, sections, versions

Status = Literal["queued", "processing", "ready", "failed"]
Audience = Literal["public", "draft", "staff"]
LARGEST_FILE = 100 * 1024 * 1024
LONGEST_NAME = 500
UNFINISHED = ("queued", "processing")


class Labels(TypedDict, total=False):
    """A document's settings. One that is left out stays as it is."""

    audience: Audience
    product: str | None
    url: str | None


@dataclass(frozen=True)
class Document:
    id: str
    name: str
    version: int
    """The latest upload. Status, error, warning, size and time are this version's."""
    live_version: int | None
    """The version that answers. An earlier one stays live until its replacement is read."""
    status: Status
    error: str | None
    warning: str | None
    size: int
    created_at: float
    audience: Audience
    product: str | None
    url: str | None
    site_id: str | None
    """The site that it is a page of."""


@dataclass(frozen=True)
class Version:
    id: int
    status: Status
    error: str | None
    warning: str | None
    size: int
    created_at: float


class Library:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, name: str, content: bytes, **labels: Unpack[Labels]) -> Document:
        """Stores the file as queued. A document of the same name gets it as a new version, unless it is the same."""
        name = unicodedata.normalize("NFC", name).strip()
        check_file(name, len(content))
        same = self._holding(name, content)
        if same and (same.live_version == same.version or not _publishes(same, labels)):
            return self.label(same.id, **labels) if labels.items() - vars(same).items() else same
        with self._engine.begin() as connection:
            raise_revision(connection)
            found = _where(connection, documents.c.name == name)
            document_id = found[0].id if found else add_document(connection, name)
            if found and found[0].site_id:
                raise KnowledgeError("A page of a site has that name. Rename the file.")
            if found and _publishes(found[0], labels):
                _withdraw(connection, found[0])
            _label(connection, document_id, labels)
            add_version(connection, document_id, content)
            return _get(connection, document_id)

    def label(self, document_id: str, **labels: Unpack[Labels]) -> Document:
        with self._engine.begin() as connection:
            raise_revision(connection)
            document = _get(connection, document_id)
            if document.site_id and labels.get("url", document.url) != document.url:
                raise KnowledgeError("This is a page of a site, so its address cannot be changed.")
            if document.site_id and (audience := labels.get("audience", document.audience)) != document.audience:
                own = None if audience == "public" else audience
                connection.execute(update(pages).where(pages.c.document_id == document_id).values(own_audience=own))
            _label(connection, document_id, labels)
            return _get(connection, document_id)

    def restore(self, document_id: str, version_id: int) -> Document:
        """Queues an earlier version's file as the newest version."""
        with self._engine.begin() as connection:
            raise_revision(connection)
            wanted = (versions.c.id == version_id, versions.c.document_id == document_id)
            content = connection.scalar(select(files.c.content).join(versions).where(*wanted))
            if content is None:
                raise UnknownDocument("That document has no such version. List its versions to see their ids.")
            if _get(connection, document_id).site_id:
                raise KnowledgeError("This is a page of a site. Change it there, then refresh the site.")
            add_version(connection, document_id, content)
            return _get(connection, document_id)

    def delete(self, document_id: str) -> None:
        with self._engine.begin() as connection:
            raise_revision(connection)
            _get(connection, document_id)
            connection.execute(delete(documents).where(documents.c.id == document_id))

    def get(self, document_id: str) -> Document:
        with self._engine.connect() as connection:
            return _get(connection, document_id)

    def by_id(self, document_ids: Collection[str]) -> dict[str, Document]:
        with self._engine.connect() as connection:
            return {each.id: each for each in _where(connection, documents.c.id.in_(document_ids))}

    def is_live(self, version_id: int) -> bool:
        with self._engine.connect() as connection:
            return all_live(connection, [version_id])

    def page(self, limit: int, offset: int = 0, named: str = "", with_pages: bool = True) -> list[Document]:
        """Those whose names hold every word of `named`: files before sites' pages, and the latest first."""
        words = unicodedata.normalize("NFC", named).split()
        query = _described().where(*(documents.c.name.icontains(word, autoescape=True) for word in words))
        if not with_pages:
            query = query.where(pages.c.id.is_(None))
        query = query.order_by(pages.c.id.is_not(None), versions.c.id.desc()).limit(limit).offset(offset)
        with self._engine.connect() as connection:
            return [Document(*row) for row in connection.execute(query)]

    def versions_of(self, document_id: str) -> list[Version]:
        columns = versions.c["id", "status", "error", "warning", "size", "created_at"]
        query = select(*columns).where(versions.c.document_id == document_id).order_by(versions.c.id.desc())
        with self._engine.connect() as connection:
            _get(connection, document_id)
            return [Version(*row) for row in connection.execute(query)]

    def _holding(self, name: str, content: bytes) -> Document | None:
        """A file that failed or was read in part is worth reading again, as OCR may have been installed since."""
        query = _described().join(files, files.c.version_id == versions.c.id)
        query = query.where(documents.c.name == name, files.c.content == content, pages.c.id.is_(None))
        with self._engine.connect() as connection:
            row = connection.execute(query.where(versions.c.status != "failed", versions.c.warning.is_(None))).first()
        return Document(*row) if row else None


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
    """Whether these versions still answer customers. In a write transaction, they do so until it commits."""
    if not version_ids:
        return True
    query = select(documents.c.id).where(documents.c.live_version_id.in_(version_ids), documents.c.audience == "public")
    return len(connection.execute(query.with_for_update(read=True)).all()) == len(set(version_ids))


def add_document(connection: Connection, name: str, **labels: Unpack[Labels]) -> str:
    document_id = uuid.uuid4().hex
    connection.execute(insert(documents).values(id=document_id, name=name, **labels))
    return document_id


def add_version(connection: Connection, document_id: str, content: bytes) -> int:
    row = {"document_id": document_id, "size": len(content), "created_at": time.time(), "status": "queued"}
    version_id: int = connection.execute(insert(versions).values(row).returning(versions.c.id)).scalar_one()
    connection.execute(insert(files).values(version_id=version_id, content=content))
    connection.execute(update(documents).where(documents.c.id == document_id).values(latest_version_id=version_id))
    return version_id


def _label(connection: Connection, document_id: str, labels: Labels) -> None:
    if labels:
        connection.execute(update(documents).where(documents.c.id == document_id).values(**labels))


def _publishes(document: Document, labels: Labels) -> bool:
    return document.audience != "public" and labels.get("audience") == "public"


def _withdraw(connection: Connection, document: Document) -> None:
    """A public replacement must not publish the text that it replaces, while it is read or if it fails."""
    own = versions.c.document_id == document.id
    overtaken = {"status": "failed", "error": "It was replaced before it was read.", "lease_holder": None}
    connection.execute(update(versions).where(own, versions.c.status.in_(UNFINISHED)).values(overtaken))
    connection.execute(delete(sections).where(sections.c.version_id.in_(select(versions.c.id).where(own))))
    connection.execute(update(documents).where(documents.c.id == document.id).values(live_version_id=None))


def _described() -> Select[*tuple[Any, ...]]:
    latest = documents.join(versions, versions.c.id == documents.c.latest_version_id)
    return select(
        *documents.c["id", "name", "latest_version_id", "live_version_id"],
        *versions.c["status", "error", "warning", "size", "created_at"],
        *documents.c["audience", "product", "url"],
        pages.c.site_id,
    ).select_from(latest.outerjoin(pages, pages.c.document_id == documents.c.id))


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[Document]:
    return [Document(*row) for row in connection.execute(_described().where(condition))]


def _get(connection: Connection, document_id: str) -> Document:
    found = _where(connection, documents.c.id == document_id)
    if not found:
        raise UnknownDocument("No document has that id. It may have been deleted.")
    return found[0]
