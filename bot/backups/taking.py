"""Takes a backup: one snapshot of every table, while others go on writing."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, Engine, LargeBinary, Table, Text, cast, column, select, text

from bot import schema
from bot.backups import archive
from bot.backups.archive import BackupError, Part

FOLDER, SUFFIX = "backups", ".deskhand"
ROWS_AT_ONCE = 2_000
# SQLite's full-text index takes the order of insertion for the order of time.
ORDER = {"messages": ("created_at", "seq")}


@contextmanager
def snapshot(engine: Engine) -> Iterator[Connection]:
    with engine.connect() as connection:
        is_sqlite = engine.dialect.name == "sqlite"
        connection.exec_driver_sql("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield connection


def new_path(folder: Path, kind: str) -> Path:
    """Those of one kind sort by time."""
    while (path := folder / f"{kind}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}{SUFFIX}").exists():
        time.sleep(0.1)
    return path


def take(connection: Connection, path: Path) -> None:
    """The connection must see one state of the database throughout."""
    revision = schema.revision_of(connection)
    if revision is None:
        raise BackupError("The database holds no shop to back up. Check DESKHAND_DATA and DESKHAND_DATABASE_URL.")
    parts = (
        Part(table.name, table.c.keys(), _last_id(connection, table), _rows(connection, table))
        for table in schema.own_tables(connection)
    )
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        archive.write(path, revision, parts)
    except OSError as error:
        raise BackupError(f"Cannot write a backup in {path.parent}: {error.strerror}.") from None


def holds_files(table: Table) -> bool:
    """Such rows can be large, so they are handled one at a time."""
    return any(isinstance(each.type, LargeBinary) for each in table.c)


def sequence_of(connection: Connection, table: Table) -> str | None:
    """On PostgreSQL, what gives out the table's ids."""
    if table.autoincrement_column is None:
        return None
    query = text("SELECT pg_get_serial_sequence(:table, :column)")
    return connection.scalar(query, {"table": table.name, "column": table.autoincrement_column.name})


def _last_id(connection: Connection, table: Table) -> int | None:
    if connection.dialect.name != "sqlite":
        sequence = sequence_of(connection, table)
        return connection.scalar(text(f"SELECT last_value FROM {sequence} WHERE is_called")) if sequence else None
    return connection.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name})


def _rows(connection: Connection, table: Table) -> Iterator[Sequence[Any]]:
    """Values as the driver gives them, with JSON left as text."""
    is_sqlite = connection.dialect.name == "sqlite"
    wanted = [
        cast(each, Text) if isinstance(each.type, JSON) and not is_sqlite else column(each.name) for each in table.c
    ]
    query = select(*wanted).select_from(table).order_by(*ORDER.get(table.name, ())).compile(connection)
    driver: Any = connection.connection.driver_connection
    if is_sqlite:
        yield from driver.execute(str(query))
        return
    with driver.cursor("backup", binary=True) as cursor:
        cursor.itersize = 1 if holds_files(table) else ROWS_AT_ONCE
        yield from cursor.execute(str(query))
