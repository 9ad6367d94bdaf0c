"""One crawl of one site: survey it, visit each address, then settle what changed. Each step is saved as it ends."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from knowledge_base.errors import KnowledgeError
from knowledge_base.leasing import Lease
from knowledge_base.site_tables import pages
from knowledge_base.sites import storing
from knowledge_base.sites.client import Client
from knowledge_base.sites.parser import Parser
from knowledge_base.sites.records import with_documents
from knowledge_base.sites.scope import Scope
from knowledge_base.sites.survey import MOST_ADDRESSES, survey
from knowledge_base.sites.verdicts import Verdict, inherited_audiences, verdicts
from knowledge_base.sites.visiting import Visit, visit
from knowledge_base.tables import versions

# Calendars and filters link on for ever.
MOST_HOPS = 50
MOST_FAILURES_IN_A_ROW = 20
NOT_KEPT = "The site's patterns leave it out."
DESCRIBED = [column for column in pages.c if column is not pages.c.content]


class Crawl:
    def __init__(self, lease: Lease, client: Client, parser: Parser, queue: Callable[[int], None]) -> None:
        self._lease, self._client, self._parser, self._queue = lease, client, parser, queue
        self._site = site = lease.row
        self._own = pages.c.site_id == site.id
        self._scope, self._is_sitemap = Scope(site.root, site.include, site.exclude), site.is_sitemap
        self._failures = 0
        if site.status != "crawling":
            self._begin()
        client.robots(self._scope.root)
        with lease.engine.connect() as connection:
            self._addresses = set(connection.scalars(select(pages.c.url).where(self._own)))
        self._links_seen: set[str] = set()

    def step(self) -> bool:
        """Visits the next address. False when none is left."""
        query = select(*DESCRIBED, versions.c.status).select_from(with_documents(pages))
        with self._lease.engine.connect() as connection:
            waiting = query.where(self._own, pages.c.outcome == "waiting").order_by(pages.c.id).limit(1)
            page = connection.execute(waiting).first()
        if page is None:
            return False
        seen = visit(self._client, self._parser, page.url, page.title, page.words)
        self._failures = self._failures + 1 if seen.unreachable else 0
        links = self._new_links(page, seen)
        with self._lease.writing(attempts=0) as connection:
            self._enlist(connection, links, page.depth + 1)
            values = self._findings(page, seen)
            connection.execute(update(pages).where(pages.c.id == page.id).values(values))
            # A first crawl has nothing to lose, so its pages answer as they come.
            is_first = self._site.read_at is None and "content" in values and not self._holds(connection, seen)
            version = storing.store(connection, page.id) if is_first and not page.document_id else None
        if version:
            self._queue(version)
        if self._failures == MOST_FAILURES_IN_A_ROW:
            self._failures = 0
            if visit(self._client, self._parser, self._site.url, None, None).unreachable:
                raise KnowledgeError(f"The site went down while it was being read. {seen.note}")
        return True

    def settle(self) -> str | None:
        """Applies the crawl. Returns what the admin should know of it."""
        query = select(*DESCRIBED, pages.c.content.is_not(None).label("is_staged")).where(self._own)
        with self._lease.engine.connect() as connection:
            rows = connection.execute(query.order_by(pages.c.id)).all()
        decided = self._lease.wait_for(lambda: verdicts(rows, self._scope, time.time()))
        for page_id, audience in inherited_audiences(rows, self._scope).items():
            with self._lease.writing() as connection:
                connection.execute(update(pages).where(pages.c.id == page_id).values(own_audience=audience))
        for page in rows:
            self._apply(page, decided[page.id])
        self._save_notes(rows, decided)
        with self._lease.engine.connect() as connection:
            kept = connection.scalar(select(func.count(pages.c.fingerprint)).where(self._own))
        if not kept:
            raise KnowledgeError(
                f"No page could be read. {next((each.note for each in rows if each.note), '')}".strip()
            )
        if held := sum(verdict.action == "hold" for verdict in decided.values()):
            return f"{held} pages vanished or lost their text at once, as in an outage. They are kept for one more day."
        if len(rows) >= MOST_ADDRESSES or any(page.depth >= MOST_HOPS for page in rows):
            return (
                f"Links were followed only as far as {MOST_ADDRESSES:,} addresses and {MOST_HOPS} hops. Add patterns."
            )
        return None

    def _begin(self) -> None:
        found = survey(self._client, self._parser, self._site)
        self._scope, self._is_sitemap = found.scope, found.is_sitemap
        begun = {"status": "crawling", "error": None, "warning": found.warning}
        with self._lease.writing(root=found.scope.root, is_sitemap=found.is_sitemap, **begun) as connection:
            # Every known page is visited again, so one that has lost its links is not taken for gone.
            connection.execute(delete(pages).where(self._own).filter_by(fingerprint=None, own_audience=None))
            connection.execute(update(pages).where(self._own).values(outcome="waiting", note=None, content=None))
            known = dict(connection.execute(select(pages.c.url, pages.c.id).where(self._own)).all())
            listed = set(found.addresses)
            for url in known.keys() - listed:
                if (is_kept := found.scope.keeps(url)) and not found.whole:
                    continue
                note = "The sitemap no longer lists it." if is_kept else NOT_KEPT
                connection.execute(update(pages).where(pages.c.id == known[url]).values(outcome="skipped", note=note))
            self._enlist(connection, [url for url in dict.fromkeys(found.addresses) if url not in known], 0)

    def _enlist(self, connection: Connection, addresses: Sequence[str], depth: int) -> None:
        if addresses:
            connection.execute(
                insert(pages), [{"site_id": self._site.id, "url": url, "depth": depth} for url in addresses]
            )

    def _new_links(self, page: Any, seen: Visit) -> list[str]:
        links = [seen.target] if seen.target else seen.reading.links if seen.reading and not self._is_sitemap else []
        # Most links are the menu's, and the same on every page.
        links = [link for link in links if link not in self._links_seen][:MOST_ADDRESSES]
        if not links or page.depth >= MOST_HOPS or len(self._addresses) >= MOST_ADDRESSES:
            return []
        self._links_seen.update(links)
        new = [url for url in self._lease.wait_for(lambda: self._scope.to_visit(links)) if url not in self._addresses]
        new = new[: MOST_ADDRESSES - len(self._addresses)]
        self._addresses.update(new)
        return new

    def _findings(self, page: Any, seen: Visit) -> dict[str, Any]:
        if seen.outcome != "read" or seen.reading is None:
            found = {"target": seen.target, "permanent": seen.permanent}
            return {"outcome": seen.outcome, "note": seen.note, "found": found}
        if not self._scope.keeps(page.url):
            return {"outcome": "skipped", "note": NOT_KEPT}
        found = {name: getattr(seen.reading, name) for name in ("fingerprint", "title", "words", "suffix")}
        is_news = seen.reading.fingerprint != page.fingerprint or page.status == "failed"
        staged = {"content": seen.reading.content} if is_news and not storing.was_deleted(page) else {}
        return {"outcome": "read", "found": found, **staged}

    def _holds(self, connection: Connection, seen: Visit) -> bool:
        same = pages.c.fingerprint == (seen.reading and seen.reading.fingerprint)
        return connection.scalar(select(pages.c.id).where(self._own, same).limit(1)) is not None

    def _apply(self, page: Any, verdict: Verdict) -> None:
        self._lease.check()
        if verdict.action == "store":
            with self._lease.writing() as connection:
                version = storing.store(connection, page.id)
            if version:
                self._queue(version)
        elif verdict.action == "remove" and page.document_id:
            with self._lease.writing() as connection:
                storing.remove(connection, page.id, page.document_id)

    def _save_notes(self, rows: Sequence[Any], decided: dict[int, Verdict]) -> None:
        changes = []
        for page in rows:
            verdict = decided[page.id]
            since = (page.missing_since or time.time()) if verdict.action == "hold" else None
            if (verdict.outcome, verdict.note, since) != (page.outcome, page.note, page.missing_since):
                changes.append(
                    {"page": page.id, "outcome": verdict.outcome, "note": verdict.note, "missing_since": since}
                )
        if changes:
            with self._lease.writing() as connection:
                connection.execute(update(pages).where(pages.c.id == bindparam("page")).values(content=None), changes)
