"""Takes deleted rows out of SQLite's files, where they would otherwise stay readable."""

from sqlalchemy import Engine

# While the checkpoint waits for readers, writers wait for it.
CHECKPOINT_MILLISECONDS = 2_000


def scrub(engine: Engine) -> bool:
    """False if a long read, such as a backup, still holds the old pages."""
    if engine.dialect.name != "sqlite":
        return True
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        run = connection.exec_driver_sql
        try:
            # The full-text index only marks words as deleted until it is merged.
            run("INSERT INTO message_search(message_search) VALUES ('optimize')")
            # secure_delete is not enough: it misses the copies that rows leave behind when pages are rebalanced.
            run("VACUUM")
            run(f"PRAGMA busy_timeout = {CHECKPOINT_MILLISECONDS}")
            return not run("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        finally:
            connection.invalidate()  # Its settings are no longer the pool's.
