"""Periodic work that one process does for all."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Column, Double, Engine, Integer, String, Table, select, update

from bot.database import upsert_into
from bot.tables import metadata
from knowledge_base.errors import LeaseLost
from knowledge_base.leasing import MOST_ATTEMPTS, Lease, is_due, unless_hurried

# After this long, work that keeps crashing is tried afresh.
REST_SECONDS = 300
log = logging.getLogger(__name__)

schedule = Table(
    "schedule",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("due_at", Double, nullable=False, default=0),
    Column("attempts", Integer, nullable=False, default=0),
    Column("lease_holder", String(32)),
    Column("lease_until", Double, nullable=False, default=0),
)


class Periodic(NamedTuple):
    name: str
    seconds: float
    """From the end of one run to the start of the next."""
    work: Callable[[], object]
    is_needed: Callable[[], object] = lambda: True


class Schedule:
    def __init__(self, engine: Engine, tasks: Iterable[Periodic]) -> None:
        self._engine, self.tasks = engine, {task.name: task for task in tasks}
        with engine.begin() as connection:
            connection.execute(
                upsert_into(engine, schedule).on_conflict_do_nothing(), [{"id": name} for name in self.tasks]
            )

    def due(self) -> list[str]:
        with self._engine.connect() as connection:
            names = connection.scalars(select(schedule.c.id).where(is_due(schedule))).all()
        return [name for name in names if name in self.tasks and self.tasks[name].is_needed()]

    def hurry(self, name: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(update(schedule).filter_by(id=name).values(due_at=0))

    def run(self, name: str, stopping: threading.Event | None = None) -> None:
        """Does nothing if it is not due, or another process is at it."""
        task, now = self.tasks[name], time.time()
        with suppress(LeaseLost), Lease(self._engine, schedule, name, is_due(schedule), stopping, due_at=now) as lease:
            if lease.row.attempts > MOST_ATTEMPTS:
                log.error("The %s job crashed three times, and rests for %s seconds", name, REST_SECONDS)
                lease.finish(due_at=time.time() + REST_SECONDS)
            else:
                task.work()
                lease.check()  # Work that a shutdown cut short stays due.
                lease.finish(due_at=unless_hurried(schedule, time.time() + task.seconds))
