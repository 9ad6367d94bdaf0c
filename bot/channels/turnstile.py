"""Lets the write that an acknowledgement waits for go ahead of the intake's other writes."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from sqlalchemy import Engine


class Turnstile:
    """SQLite has one writer at a time, and in a burst every worker of every channel queues to be it."""

    def __init__(self, engine: Engine) -> None:
        new_lock = threading.Lock if engine.dialect.name == "sqlite" else nullcontext
        self.urgent: AbstractContextManager[object] = new_lock()
        self._others: AbstractContextManager[object] = new_lock()

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """At most one of these is ever ahead of an urgent write."""
        with self._others, self.urgent:
            yield
