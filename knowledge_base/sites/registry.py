"""The shop's sites: add, change, list, delete, and refresh on a schedule."""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, TypedDict, Unpack

from sqlalchemy import Connection, Engine, Select, case, delete, insert, select, update

from knowledge_base.errors import KnowledgeError, LeaseLost
from knowledge_base.fetching import Fetcher, web_address
from knowledge_base.labels import cited_address
from knowledge_base.leasing import MOST_ATTEMPTS, Lease, is_due
from knowledge_base.library import UNFINISHED, Audience, Library, raise_revision
from knowledge_base.site_tables import pages, sites
from knowledge_base.sites.client import Client
from knowledge_base.sites.crawl import Crawl
from knowledge_base.sites.parser import Parser
from knowledge_base.sites.records import HAS_PROBLEM, Page, Site, described_sites, get_site, with_documents
from knowledge_base.sites.scope import Scope
from knowledge_base.sites.storing import remove, was_deleted
from knowledge_base.tables import documents, versions

# A long crawl lets other sites have a turn after this long.
TURN_SECONDS = 60
RETRY_HOURS = 1
# Dropping the lease stops a crawl that is under way.
START_AGAIN = {"status": "queued", "due_at": 0, "attempts": 0, "lease_holder": None, "lease_until": 0}


class SiteSettings(TypedDict, total=False):
    """One that is left out stays as it is."""

    include: list[str]
    exclude: list[str]
    audience: Audience
    product: str | None
    refresh_hours: int
    """0 for never."""


class Sites:
    def __init__(
        self,
        engine: Engine,
        library: Library,
        queue: Callable[[int], None],
        allow_private: bool,
        stopping: threading.Event | None = None,
    ) -> None:
        self._engine, self._library, self._queue = engine, library, queue
        self._stopping = stopping or threading.Event()
        self.fetcher = Fetcher(allow_private)

    def add(self, url: str, **settings: Unpack[SiteSettings]) -> Site:
        """Queues its first crawl. An address that is a site already gets the settings, and is read again."""
        address = cited_address(url if "://" in url else f"https://{url.strip()}") or ""
        self.fetcher.addresses_of(web_address(address).raw_host.decode())
        with self._engine.begin() as connection:
            raise_revision(connection)  # So that two who add one address take turns.
            spellings = [address.rstrip("/"), address.rstrip("/") + "/"]
            site_id = connection.scalar(select(sites.c.id).where(sites.c.url.in_(spellings)))
            if site_id is None:
                site_id = uuid.uuid4().hex
                row = {"id": site_id, "url": address, "status": "queued", "due_at": 0, **settings}
                connection.execute(insert(sites).values(row))
                return get_site(connection, site_id)
        site = self.change(site_id, **settings)
        return site if site.status == "crawling" else self.request_refresh(site_id)

    def change(self, site_id: str, **settings: Unpack[SiteSettings]) -> Site:
        """Reaches its pages at once. New patterns start a crawl, too."""
        with self._engine.begin() as connection:
            _lock(connection, site_id)
            before = get_site(connection, site_id)
            changed = {name: value for name, value in settings.items() if value != getattr(before, name)}
            if "refresh_hours" in changed and before.status in ("ready", "failed"):
                changed["due_at"] = _next_time(before.read_at or 0, settings["refresh_hours"])
            if changed.keys() & {"include", "exclude"}:
                changed |= START_AGAIN
            if changed:
                connection.execute(update(sites).where(sites.c.id == site_id).values(changed))
            after = get_site(connection, site_id)
            _pass_on(connection, before, after)
            if changed.keys() & {"include", "exclude"}:
                _drop_unwanted(connection, after)
            return get_site(connection, site_id)

    def request_refresh(self, site_id: str, bring_back: bool = False) -> Site:
        """`bring_back` reads the pages that an admin deleted, too."""
        with self._engine.begin() as connection:
            connection.execute(update(sites).where(sites.c.id == site_id).values(START_AGAIN))
            if bring_back:
                deleted = update(pages).filter_by(site_id=site_id, document_id=None)
                connection.execute(deleted.values(fingerprint=None, title=None, words=None))
            return get_site(connection, site_id)

    def delete(self, site_id: str) -> None:
        with self._engine.begin() as connection:
            _lock(connection, site_id)
            get_site(connection, site_id)
            raise_revision(connection)
            connection.execute(delete(documents).where(documents.c.id.in_(_documents_of(site_id))))
            connection.execute(delete(sites).where(sites.c.id == site_id))

    def get(self, site_id: str) -> Site:
        with self._engine.connect() as connection:
            return get_site(connection, site_id)

    def page(self, limit: int, offset: int = 0) -> list[Site]:
        with self._engine.connect() as connection:
            return [
                Site(*row)
                for row in connection.execute(described_sites().order_by(sites.c.url).limit(limit).offset(offset))
            ]

    def pages_of(self, site_id: str, limit: int, offset: int = 0) -> list[Page]:
        """Those with a problem first, then the other documents, then the addresses that were left out."""
        query = select(*pages.c["url", "title", "outcome", "note", "document_id", "fingerprint"])
        query = query.select_from(with_documents(pages)).where(pages.c.site_id == self.get(site_id).id)
        query = query.order_by(case((HAS_PROBLEM, 0), (pages.c.fingerprint.is_not(None), 1), else_=2), pages.c.url)
        with self._engine.connect() as connection:
            rows = connection.execute(query.limit(limit).offset(offset)).all()
        found = self._library.by_id([row.document_id for row in rows if row.document_id])
        return [
            Page(
                row.url, row.title, "deleted" if was_deleted(row) else row.outcome, row.note, found.get(row.document_id)
            )
            for row in rows
        ]

    def unfinished_versions(self, site_id: str) -> list[int]:
        query = select(versions.c.id).where(versions.c.document_id.in_(_documents_of(site_id)))
        with self._engine.connect() as connection:
            return list(connection.scalars(query.where(versions.c.status.in_(UNFINISHED)).order_by(versions.c.id)))

    def due(self) -> list[str]:
        """Sites that wait for a worker, or whose worker has died. The longest wait comes first."""
        with self._engine.connect() as connection:
            return list(connection.scalars(select(sites.c.id).where(is_due(sites)).order_by(sites.c.due_at)))

    def refresh(self, site_id: str) -> None:
        """Crawls, or goes on with a crawl. Does nothing if the site is not due, or is in another worker's hands."""
        with suppress(LeaseLost), Lease(self._engine, sites, site_id, is_due(sites), self._stopping) as lease:
            try:
                with closing(Parser(lease)) as parser:
                    self._crawl(lease, parser)
            except KnowledgeError as error:
                retry = _next_time(time.time(), min(lease.row.refresh_hours, RETRY_HOURS))
                lease.finish(status="failed", error=str(error), due_at=retry)

    def _crawl(self, lease: Lease, parser: Parser) -> None:
        if lease.row.attempts > MOST_ATTEMPTS:
            raise KnowledgeError("Reading the site crashed three times. The server's log has the cause.")
        crawl = Crawl(lease, Client(self.fetcher, lease), parser, self._queue)
        turn_ends = time.monotonic() + TURN_SECONDS
        while crawl.step():
            if time.monotonic() > turn_ends and self.due():
                return lease.finish(due_at=time.time())
        warning, now = crawl.settle(), time.time()
        due_at = case((sites.c.refresh_hours > 0, now + sites.c.refresh_hours * 3600.0))
        return lease.finish(status="ready", warning=warning or sites.c.warning, read_at=now, due_at=due_at)


def _next_time(since: float, hours: int) -> float | None:
    return since + hours * 3600 if hours else None


def _lock(connection: Connection, site_id: str) -> None:
    """A crawl locks its site and then the revision, so everything else keeps to that order."""
    connection.execute(update(sites).where(sites.c.id == site_id).values(attempts=sites.c.attempts))


def _pass_on(connection: Connection, before: Site, after: Site) -> None:
    """A page keeps a setting of its own, except that none stays public when its site is hidden."""
    if (before.audience, before.product) == (after.audience, after.product):
        return
    raise_revision(connection)
    if before.audience != after.audience:
        following = _documents_of(after.id).where(pages.c.own_audience.is_(None))
        connection.execute(update(documents).where(documents.c.id.in_(following)).values(audience=after.audience))
    own = update(documents).where(documents.c.id.in_(_documents_of(after.id)))
    connection.execute(own.where(documents.c.product == before.product).values(product=after.product))


def _drop_unwanted(connection: Connection, site: Site) -> None:
    scope = Scope(
        connection.scalar(select(sites.c.root).where(sites.c.id == site.id)) or "", site.include, site.exclude
    )
    kept = select(*pages.c["id", "url", "document_id"]).where(pages.c.site_id == site.id)
    for page in connection.execute(kept.where(pages.c.document_id.is_not(None))).all():
        if not scope.keeps(page.url):
            remove(connection, page.id, page.document_id)


def _documents_of(site_id: str) -> Select[Any]:
    return select(pages.c.document_id).where(pages.c.site_id == site_id)
