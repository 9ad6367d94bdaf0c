"""Sites and their pages as an admin sees them."""

from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, FromClause, Select, func, select

from knowledge_base.errors import NotFound
from knowledge_base.library import UNFINISHED, Audience, Document
from knowledge_base.site_tables import pages, sites
from knowledge_base.sites.visiting import Outcome
from knowledge_base.tables import documents, versions

HAS_PROBLEM = (pages.c.outcome == "failed") | (versions.c.status == "failed") | pages.c.missing_since.is_not(None)


@dataclass(frozen=True)
class Site:
    id: str
    url: str
    include: list[str]
    exclude: list[str]
    audience: Audience
    product: str | None
    refresh_hours: int
    status: Literal["queued", "crawling", "ready", "failed"]
    """Of the latest crawl. After one that failed, the pages go on answering."""
    error: str | None
    warning: str | None
    read_at: float | None
    due_at: float | None
    addresses: int
    waiting: int
    """Addresses that the crawl has yet to visit."""
    pages: int
    """Addresses that are documents."""
    ingesting: int
    """Pages that are not ready yet."""
    problems: int


@dataclass(frozen=True)
class Page:
    url: str
    title: str | None
    outcome: Outcome | Literal["deleted"]
    note: str | None
    document: Document | None


def described_sites() -> Select[*tuple[Any, ...]]:
    count = func.count(pages.c.id)
    return (
        select(
            *sites.c["id", "url", "include", "exclude", "audience", "product", "refresh_hours"],
            *sites.c["status", "error", "warning", "read_at", "due_at"],
            count,
            count.filter(pages.c.outcome == "waiting"),
            func.count(pages.c.document_id),
            count.filter(versions.c.status.in_(UNFINISHED)),
            count.filter(HAS_PROBLEM),
        )
        .select_from(with_documents(sites.outerjoin(pages)))
        .group_by(sites.c.id)
    )


def with_documents(source: FromClause) -> FromClause:
    with_documents = source.outerjoin(documents, documents.c.id == pages.c.document_id)
    return with_documents.outerjoin(versions, versions.c.id == documents.c.latest_version_id)


def get_site(connection: Connection, site_id: str) -> Site:
    row = connection.execute(described_sites().where(sites.c.id == site_id)).first()
    if row is None:
        raise NotFound("No site has that id. It may have been deleted.")
    return Site(*row)
