"""A worker's hold on a site's row, kept alive through every wait."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, Engine, update

from knowledge_base.leases import LEASE_SECONDS
from knowledge_base.site_tables import sites

RENEW_SECONDS = 3
Result = TypeVar("Result")


class Superseded(Exception):
    """The site was deleted or changed, is not due, or is in another worker's hands."""


def is_due() -> ColumnElement[bool]:
    now = time.time()
    return (sites.c.due_at <= now) & (sites.c.lease_until < now)


class Lease:
    def __init__(self, engine: Engine, site_id: str, stopping: threading.Event) -> None:
        self.engine, self.stopping, self._holder = engine, stopping, uuid.uuid4().hex
        claim = update(sites).where(sites.c.id == site_id, is_due())
        self._renewed = time.time()
        values = {"lease_holder": self._holder, "lease_until": self._renewed + LEASE_SECONDS}
        with engine.begin() as connection:
            site = connection.execute(claim.values(attempts=sites.c.attempts + 1, **values).returning(sites)).first()
        if site is None:
            raise Superseded
        self.site = site

    @contextmanager
    def writing(self, **values: object) -> Iterator[Connection]:
        """A transaction that sets these columns, and runs only while the site is still this worker's."""
        self._renewed = time.time()
        held = update(sites).where(sites.c.id == self.site.id, sites.c.lease_holder == self._holder)
        with self.engine.begin() as connection:
            if not connection.execute(held.values({"lease_until": self._renewed + LEASE_SECONDS, **values})).rowcount:
                raise Superseded
            yield connection

    def set(self, **values: object) -> None:
        with self.writing(**values):
            pass

    def release(self, **values: object) -> None:
        self.set(lease_until=0, lease_holder=None, attempts=0, **values)

    def pulse(self) -> None:
        if self.stopping.is_set():
            raise InterruptedError
        if time.time() - self._renewed > RENEW_SECONDS:
            self.set()

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.stopping.wait(min(left, 1))
            self.pulse()

    def wait_for(self, work: Callable[[], Result]) -> Result:
        """Runs it in a thread that a shutdown does not wait for, which an executor's would be."""
        future: Future[Result] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        self.pulse()
        threading.Thread(target=run, daemon=True).start()
        while not wait([future], 0.1).done:
            self.pulse()
        return future.result()
