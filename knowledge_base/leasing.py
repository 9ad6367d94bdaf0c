"""A worker's hold on a row of work: a document's version, a site, a feed or a scheduled job.

The table has the columns `id`, `attempts`, `lease_holder` and `lease_until`.
"""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Self, TypeVar

from sqlalchemy import ColumnElement, Connection, Engine, Table, case, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from knowledge_base.errors import LeaseLost

LEASE_SECONDS, RENEW_SECONDS = 15, 3
MOST_ATTEMPTS = 3
_OUTAGES = (OperationalError, PoolTimeout)
Result = TypeVar("Result")


def is_free(table: Table) -> ColumnElement[bool]:
    """No worker has the row, or its worker has died."""
    return table.c.lease_until < time.time()


def is_due(table: Table) -> ColumnElement[bool]:
    return (table.c.due_at <= time.time()) & is_free(table)


def unless_hurried(table: Table, due_at: float) -> ColumnElement[float]:
    """A `due_at` of 0 asks for a run now. The claim overwrites it, so one found afterwards came during the run."""
    return case((table.c.due_at == 0, 0.0), else_=due_at)


class Lease:
    """Claims the row if it is `claimable`, sets `values`, and keeps it for as long as its `with` block lasts.

    The claim and every write raise LeaseLost once the row is deleted or in other hands. Each claim is an attempt.
    A shutdown or an outage is no fault of the work, so after one the row is given back, with `idle` set, uncounted.
    """

    def __init__(
        self,
        engine: Engine,
        table: Table,
        key: object,
        claimable: ColumnElement[bool],
        stopping: threading.Event | None = None,
        idle: dict[str, object] | None = None,
        **values: object,
    ) -> None:
        self.engine, self.stopping = engine, stopping or threading.Event()
        self._table, self._idle, holder = table, idle or {}, uuid.uuid4().hex
        self._held = update(table).where(table.c.id == key, table.c.lease_holder == holder)
        self._ended, self._is_lost = threading.Event(), False
        claim = update(table).where(table.c.id == key, claimable).values(_extended() | values)
        with engine.begin() as connection:
            row = connection.execute(
                claim.values(lease_holder=holder, attempts=table.c.attempts + 1).returning(table)
            ).first()
        if row is None:
            raise LeaseLost
        self.row = row

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_renewing, daemon=True).start()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._ended.set()
        if isinstance(error, (KeyboardInterrupt, InterruptedError, *_OUTAGES)):
            with suppress(LeaseLost, *_OUTAGES):
                self._give_back()

    def renew(self, connection: Connection, **values: object) -> None:
        """Sets these columns, and lets the caller's transaction go on only while the row is still this worker's."""
        if not connection.execute(self._held.values(_extended() | values)).rowcount:
            self._is_lost = True
            raise LeaseLost

    def release(self, connection: Connection, **values: object) -> None:
        self.renew(connection, lease_until=0, lease_holder=None, **values)

    @contextmanager
    def writing(self, **values: object) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            self.renew(connection, **values)
            yield connection

    def finish(self, **values: object) -> None:
        """The work has ended without a crash, so the attempts start anew."""
        with self.engine.begin() as connection:
            self.release(connection, attempts=0, **values)

    def check(self) -> None:
        if self.stopping.is_set():
            raise InterruptedError
        if self._is_lost:
            raise LeaseLost

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.stopping.wait(min(left, 1))
            self.check()

    def wait_for(self, work: Callable[[], Result]) -> Result:
        """Runs it in a thread that a shutdown does not wait for, which an executor's would be."""
        future: Future[Result] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        self.check()
        threading.Thread(target=run, daemon=True).start()
        while not wait([future], 0.1).done:
            self.check()
        return future.result()

    def _keep_renewing(self) -> None:
        while not (self._ended.wait(RENEW_SECONDS) or self._is_lost):
            with suppress(LeaseLost, *_OUTAGES), self.engine.begin() as connection:
                self.renew(connection)

    @retry(
        retry=retry_if_exception_type(_OUTAGES),
        wait=wait_fixed(0.5),
        stop=stop_after_delay(LEASE_SECONDS),
        reraise=True,
    )
    def _give_back(self) -> None:
        with self.engine.begin() as connection:
            self.release(connection, attempts=self._table.c.attempts - 1, **self._idle)


def _extended() -> dict[str, object]:
    return {"lease_until": time.time() + LEASE_SECONDS}
