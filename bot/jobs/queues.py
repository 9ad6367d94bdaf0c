"""A queue of ids on huey's storage, in Redis or in memory. It may lose ids; the sweep finds them again."""

import logging
import threading
from collections.abc import Callable, Iterable
from typing import Any

from huey.storage import MemoryStorage, RedisStorage
from redis import Redis

from dialogues.history import redis_optional

IDLE_SECONDS = 0.5
log = logging.getLogger(__name__)


class JobQueue:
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
        self._arrived = threading.Event()

    def put(self, job_id: object) -> None:
        self._first_that_works(lambda storage: storage.enqueue(str(job_id).encode()))
        self._arrived.set()

    def sweep(self) -> None:
        """Queues unfinished rows again, unless a backlog is still being worked through."""
        if not self._first_that_works(lambda storage: storage.queue_size()):
            for job_id in self._unfinished():
                self.put(job_id)

    def work(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self._arrived.clear()
            job_id = self._own.dequeue() or self._first_that_works(lambda storage: storage.dequeue())
            if job_id is None:
                self._arrived.wait(IDLE_SECONDS)
                continue
            try:
                self._run(job_id.decode())
            except InterruptedError:
                return
            except Exception:
                log.exception("The %s job %s failed, and will be tried again", self.name, job_id.decode())

    def _first_that_works(self, operation: Callable[[Any], Any]) -> Any:
        if self._shared:
            with redis_optional():
                return operation(self._shared)
        return operation(self._own)
