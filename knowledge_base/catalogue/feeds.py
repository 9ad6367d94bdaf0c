"""Imports a catalogue from an address, on a schedule. A feed is a row of work with a lease."""

import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Engine, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from knowledge_base.catalogue.store import LARGEST_FILE, Catalogue
from knowledge_base.catalogue.tables import feeds
from knowledge_base.errors import BadImport, KnowledgeError, LeaseLost, NotFound
from knowledge_base.fetching import Fetcher, FetchFailed, web_address
from knowledge_base.leasing import MOST_ATTEMPTS, Lease, is_due, unless_hurried

RETRY_SECONDS = 15 * 60


@dataclass(frozen=True)
class Feed:
    id: str
    url: str
    """Without its password and query, which may hold a key."""
    hours: float
    retire: bool
    status: str
    read_at: float | None
    products: int | None
    error: str | None


class Feeds:
    def __init__(self, engine: Engine, catalogue: Catalogue, fetcher: Fetcher) -> None:
        self._engine, self._catalogue, self._fetcher = engine, catalogue, fetcher

    def add(self, url: str, hours: float, retire: bool) -> Feed:
        row = {"id": uuid.uuid4().hex, "url": str(web_address(url)), "hours": hours, "retire": retire}
        try:
            with self._engine.begin() as connection:
                added = insert(feeds).values(**row, due_at=0, lease_until=0).returning(feeds)
                return _feed(connection.execute(added).one())
        except IntegrityError:
            raise BadImport("That address is a feed already. Remove it first to change its settings.") from None

    def all(self) -> list[Feed]:
        with self._engine.connect() as connection:
            return [_feed(row) for row in connection.execute(select(feeds).order_by(feeds.c.url))]

    def remove(self, feed_id: str) -> None:
        """Its products stay."""
        self._change(delete(feeds).where(feeds.c.id == feed_id))

    def hurry(self, feed_id: str) -> None:
        self._change(update(feeds).where(feeds.c.id == feed_id).values(due_at=0))

    def due(self) -> list[str]:
        with self._engine.connect() as connection:
            return list(connection.scalars(select(feeds.c.id).where(is_due(feeds))))

    def refresh(self, feed_id: str, stopping: threading.Event | None = None) -> None:
        """Does nothing if the feed is not due, or is in another worker's hands."""
        with (
            suppress(LeaseLost),
            Lease(self._engine, feeds, feed_id, is_due(feeds), stopping, {"due_at": 0}, due_at=time.time()) as lease,
        ):
            feed = lease.row
            try:
                if feed.attempts > MOST_ATTEMPTS:
                    raise BadImport("Reading the feed crashed three times. Check the server's log and its free memory.")
                name, content = lease.wait_for(lambda: self._fetch(feed.url))
                report = self._catalogue.import_file(name, content, retire=feed.retire, feed=feed_id, check=lease.renew)
            except KnowledgeError as error:
                wait = min(RETRY_SECONDS, feed.hours * 3600)
                lease.finish(error=str(error).replace("\0", ""), due_at=unless_hurried(feeds, time.time() + wait))
            else:
                now = time.time()
                due_at = unless_hurried(feeds, now + feed.hours * 3600)
                lease.finish(error=None, products=report.products, read_at=now, due_at=due_at)

    def _fetch(self, url: str) -> tuple[str, bytes]:
        fetched = self._fetcher.get(url, LARGEST_FILE)
        if fetched.status != 200:
            raise FetchFailed(f"The address answered with status {fetched.status}. Check that it needs no sign-in.")
        # A feed's address seldom ends in a file name, and its content type is often wrong.
        opening = fetched.content[:200].lstrip(b"\xef\xbb\xbf \t\r\n")[:2]
        if opening.startswith(b"<"):
            raise BadImport("The address gives a web page or XML. A feed must be CSV, TSV, XLSX or JSON.")
        suffix = "xlsx" if opening == b"PK" else "json" if opening.startswith((b"[", b"{")) else "csv"
        return f"feed.{suffix}", fetched.content

    def _change(self, statement: Any) -> None:
        with self._engine.begin() as connection:
            if not connection.execute(statement).rowcount:
                raise NotFound("There is no such feed. List the feeds to see their ids.")


def _feed(row: Any) -> Feed:
    status = "processing" if row.lease_holder else "queued" if not row.due_at else "failed" if row.error else "ready"
    shown = str(web_address(row.url).copy_with(userinfo=b"", query=None))
    return Feed(row.id, shown, row.hours, row.retire, status, row.read_at, row.products, row.error)
