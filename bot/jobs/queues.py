"""A queue of ids on huey's storage, in Redis or in memory. It may lose ids; the sweep finds them again."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from huey.storage import MemoryStorage, RedisStorage
from redis import Redis

from bot import metrics
from bot.outages import outage_of
from dialogues.errors import UnknownConversation
from dialogues.history import redis_optional
from dialogues.outages import OUTAGES

IDLE_SECONDS = 0.5
log = logging.getLogger(__name__)


class JobQueue:
    """Several threads may `work` on one queue. In a process, an id never occupies more than one of them."""

    def __init__(
        self,
        name: str,
        redis: Redis | None,
        run: Callable[[str], None],
        unfinished: Callable[[], Iterable[object]],
    ) -> None:
        self.name, self._run, self._unfinished = name, run, unfinished
        self._own = MemoryStorage(name)
        self._shared = redis and RedisStorage(f"deskhand_{name}", blocking=False, connection_pool=redis.connection_pool)
        self._last_source: Any = self._shared
        self._arrived, self._is_worked_here = threading.Event(), False
        self._guard = threading.Lock()
        self._running: set[str] = set()
        self._again: set[str] = set()
        self._later: dict[str, float] = {}

    def put(self, job_id: object) -> None:
        self._first_that_works(lambda storage: self._enqueue(storage, str(job_id)))
        self._arrived.set()

    def put_later(self, job_id: str, seconds: float) -> None:
        with self._guard:
            self._later[job_id] = time.monotonic() + seconds
        self._arrived.set()

    def sweep(self) -> None:
        """Queues unfinished rows again, unless a backlog is still being worked through."""
        # A Redis that refuses writes, as when its disk is full, still counts ids that nobody can take out.
        is_busy = self._first_that_works(lambda storage: storage is self._last_source and storage.queue_size())
        if not (is_busy or self._own.queue_size()):
            for job_id in self._unfinished():
                self.put(job_id)

    def work(self, stopping: threading.Event) -> None:
        self._is_worked_here = True
        while not stopping.is_set():
            self._arrived.clear()
            idle_seconds = self._put_those_due()
            job_id = self._own.dequeue() or self._first_that_works(self._dequeue)
            if job_id is None:
                self._arrived.wait(idle_seconds)
                continue
            try:
                self._run_alone(job_id.decode())
            except InterruptedError:
                return
            except Exception as error:
                log_failure(f"The {self.name} job {job_id.decode()}", error)

    def _dequeue(self, storage: Any) -> Any:
        job_id, self._last_source = storage.dequeue(), storage
        return job_id

    def _enqueue(self, storage: Any, job_id: str) -> None:
        # Nobody would take it out of this process's memory. The sweep of a process that works this queue finds its row.
        if storage is not self._own or self._is_worked_here:
            storage.enqueue(job_id.encode())

    def _run_alone(self, job_id: str) -> None:
        with self._guard:
            if job_id in self._running:
                self._again.add(job_id)
                return
            self._running.add(job_id)
        try:
            with metrics.job(self.name), suppress(UnknownConversation):  # It has been erased since.
                self._run(job_id)
        finally:
            with self._guard:
                self._running.remove(job_id)
                again = job_id in self._again
                self._again.discard(job_id)
            if again:
                self.put(job_id)

    def _put_those_due(self) -> float:
        """Returns how long a worker with nothing to do may sleep."""
        with self._guard:
            now = time.monotonic()
            for job_id in [job_id for job_id, due in self._later.items() if due <= now]:
                del self._later[job_id]
                self._own.enqueue(job_id.encode())
            return min([IDLE_SECONDS, *(due - now for due in self._later.values())])

    def _first_that_works(self, operation: Callable[[Any], Any]) -> Any:
        if self._shared:
            with redis_optional():
                return operation(self._shared)
        return operation(self._own)


def log_failure(what: str, error: Exception) -> None:
    if isinstance(error, OUTAGES):
        log.warning("%s will be tried again. %s", what, outage_of(error).detail)
    else:
        log.error("%s failed, and will be tried again", what, exc_info=error)
