"""Takes deleted rows out of SQLite's files, where they would otherwise stay readable."""

import shutil
import time
from pathlib import Path

from sqlalchemy import Connection, Engine

# While the checkpoint waits for readers, writers wait for it.
CHECKPOINT_MILLISECONDS = 2_000
# Every writer waits for a rewrite, which must not take more than a few seconds.
LARGEST_REWRITTEN = 100 * 2**20
MERGED_PAGES, PAUSE_SECONDS, MOST_PAUSES = 500, 0.1, 100


def scrub(engine: Engine) -> bool:
    """False if it must be tried again: a long read, such as a backup, holds the old pages, or the disk is too full."""
    if engine.dialect.name != "sqlite":
        return True
    path = Path(str(engine.url.database))
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            _merge_index(connection)
            # First, or each try during a backup would add a copy of the database to the write-ahead log.
            if not _empty_log(connection):
                return False
            if (size := path.stat().st_size) > LARGEST_REWRITTEN:
                return True
            if shutil.disk_usage(path).free < 2 * size:
                return False
            # secure_delete misses the copies that rows leave behind when pages are rebalanced.
            connection.exec_driver_sql("PRAGMA temp_store = MEMORY")
            connection.exec_driver_sql("VACUUM")
            return _empty_log(connection)
        finally:
            connection.invalidate()  # Its settings are no longer the pool's.


def _merge_index(connection: Connection) -> None:
    """The full-text index only marks words as deleted until it is merged. Other writers get in between the steps."""
    run, pages = connection.exec_driver_sql, -MERGED_PAGES  # A negative number begins a merge of everything.
    while True:
        before = run("SELECT total_changes()").scalar_one()
        run("INSERT INTO message_search(message_search, rank) VALUES ('merge', ?)", (pages,))
        if run("SELECT total_changes()").scalar_one() - before < 2:
            return
        pages = MERGED_PAGES
        time.sleep(PAUSE_SECONDS)


def _empty_log(connection: Connection) -> bool:
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {CHECKPOINT_MILLISECONDS}")
    for _ in range(MOST_PAUSES):
        is_busy, frames, _moved = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
        if frames >= 0:
            return not is_busy
        time.sleep(PAUSE_SECONDS)  # A writer's own checkpoint is under way, and SQLite does not wait for those.
    return False
