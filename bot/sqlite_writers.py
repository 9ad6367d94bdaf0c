"""Makes a process's SQLite writers queue.

Left to itself, a writer that finds the database locked sleeps and tries again. In a burst the lock then lies idle,
while an unlucky writer waits for seconds.
"""

import sqlite3
import threading
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

PATIENCE_SECONDS = 30


def queueing_engine(url: URL) -> Engine:
    pen = threading.Lock()

    class Connection(sqlite3.Connection):
        has_pen = False

        def commit(self) -> None:
            super().commit()  # If this fails, a rollback follows.
            self._put_pen_down()

        def rollback(self) -> None:
            try:
                super().rollback()
            finally:
                self._put_pen_down()

        def close(self) -> None:
            try:
                super().close()
            finally:
                self._put_pen_down()

        def _put_pen_down(self) -> None:
            if self.has_pen:
                self.has_pen = False
                pen.release()

    def before_statement(cursor: Any, _statement: str, _parameters: Any, context: Any) -> None:
        connection = cursor.connection
        if context and context.is_crud and not (connection.has_pen or connection.in_transaction):
            if not pen.acquire(timeout=PATIENCE_SECONDS):
                raise sqlite3.OperationalError("database is locked")
            connection.has_pen = True

    # A transaction starts at its first write; reads before it hold nothing.
    options = {"timeout": PATIENCE_SECONDS, "isolation_level": "IMMEDIATE", "factory": Connection}
    # Writers hold their connections while they queue, and a reader must not have to wait for one.
    engine = create_engine(url, connect_args=options, pool_size=24, max_overflow=-1, hide_parameters=True)
    for name in ("do_execute", "do_executemany"):
        event.listen(engine, name, before_statement)
    return engine
