"""Restores a backup in one transaction: build its schema, load its rows, then migrate as an upgrade would."""

import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import psycopg
from redis import Redis, RedisError
from sqlalchemy import JSON, Connection, Engine, Table, delete, func, select, text
from sqlalchemy.exc import DBAPIError

from bot import schema
from bot.backups import archive
from bot.backups.archive import BackupError, Part
from bot.backups.taking import FOLDER, holds_files, new_path, sequence_of, take
from bot.database import APPLICATION, cause_of, connect, created
from bot.settings import Settings

IN_USE = "Deskhand is running on this database. Stop every `deskhand serve` and `deskhand worker`, then try again."
# A connection that has just been closed takes a moment to go.
PATIENCE_SECONDS = 1
ROWS_PER_INSERT = 500
OTHERS = text(
    "SELECT count(*) FROM pg_stat_activity "
    f"WHERE datname = current_database() AND application_name = '{APPLICATION}' AND pid != pg_backend_pid()"
)
NUL_IN_JSON = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


@dataclass
class Restored:
    made_at: float
    replaced: Path | None = None
    """The backup of what was there before."""
    mended: int = 0
    """How many values held a NUL character, which PostgreSQL cannot store."""
    left_out: list[str] = field(default_factory=list)
    """Tables that are not Deskhand's."""


def restore(file: IO[bytes], settings: Settings, replace: bool = False) -> Restored:
    header = archive.check(file)
    engine, restored = connect(created(settings)), Restored(header.made_at)
    try:
        with _alone(engine) as connection:
            if schema.holds_data(connection):
                if not replace:
                    raise BackupError(
                        f"{engine.url} already holds a shop. Add --replace to replace it; it is backed up first."
                    )
                restored.replaced = new_path(settings.data / FOLDER, "before-restore")
                take(connection, restored.replaced)
            _drop_all(connection)
            schema.upgrade(connection, header.revision)
            _load_all(connection, archive.parts(file), restored)
            schema.upgrade(connection, schema.head())
            schema.check_references(connection)
            _forget_history(settings)
    except (DBAPIError, psycopg.Error, sqlite3.Error) as error:
        raise BackupError(
            f"The restore failed, and nothing was changed. {engine.url} said: {cause_of(error)}\n"
            "If that database is itself damaged, restore into a new one."
        ) from None
    finally:
        engine.dispose()
    return restored


@contextmanager
def _alone(engine: Engine) -> Iterator[Connection]:
    """A running process would go on answering from the indexes in its memory."""
    if engine.dialect.name == "sqlite":
        with schema.file_lock(engine):
            try:
                # Each open connection to a file in WAL mode holds a lock that stands in the way of this one.
                with closing(sqlite3.connect(str(engine.url.database), timeout=PATIENCE_SECONDS)) as probe:
                    probe.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname == "SQLITE_BUSY":
                    raise BackupError(IN_USE) from None
                raise
            with schema.changing(engine) as connection:
                yield connection
        return
    with schema.changing(engine) as connection:
        if connection.scalar(OTHERS):
            time.sleep(PATIENCE_SECONDS)
            connection.execute(select(func.pg_stat_clear_snapshot()))
            if connection.scalar(OTHERS):
                raise BackupError(IN_USE)
        yield connection


def _drop_all(connection: Connection) -> None:
    for table in reversed(schema.own_tables(connection)):
        table.drop(connection)
    for name in (schema.SEARCH_PREFIX, schema.VERSION_TABLE):  # On PostgreSQL the first was an index, and is gone.
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS {name}")


def _load_all(connection: Connection, parts: Iterable[Part], restored: Restored) -> None:
    tables = {table.name: table for table in schema.own_tables(connection)}
    for table in tables.values():
        connection.execute(delete(table))  # The first rows, which the backup has too.
    for part in parts:
        if part.name not in tables:
            restored.left_out.append(part.name)
            for _ in part.rows:
                pass
        elif connection.dialect.name == "sqlite":
            _load_sqlite(connection, tables[part.name], part)
        else:
            try:
                _load_postgresql(connection, tables[part.name], part, restored)
            except psycopg.DataError as error:  # SQLite takes values that a column's type does not allow.
                raise BackupError(
                    f"Nothing was changed: PostgreSQL refuses a row of {part.name}: {cause_of(error)}"
                ) from None


def _load_sqlite(connection: Connection, table: Table, part: Part) -> None:
    driver: Any = connection.connection.driver_connection
    insert, marks = f"INSERT INTO {_target(connection, table, part)} VALUES ", f"({','.join('?' * len(part.columns))})"
    # The full-text index is flushed after each statement, so a statement should hold many rows.
    rows, size = iter(part.rows), 1 if holds_files(table) else ROWS_PER_INSERT
    while batch := list(islice(rows, size)):
        driver.execute(insert + ",".join([marks] * len(batch)), list(chain.from_iterable(batch)))
        batch.clear()
    if part.last_id:
        driver.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table.name])
        driver.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table.name, part.last_id])


def _load_postgresql(connection: Connection, table: Table, part: Part, restored: Restored) -> None:
    driver: Any = connection.connection.driver_connection
    is_json = [isinstance(table.c[name].type, JSON) for name in part.columns]
    with driver.cursor() as cursor, cursor.copy(f"COPY {_target(connection, table, part)} FROM STDIN") as copy:
        for row in part.rows:
            copy.write_row(_without_nul(row, is_json, restored))
    if sequence := sequence_of(connection, table):
        highest = connection.scalar(select(func.max(table.autoincrement_column)))
        if last := max(highest or 0, part.last_id or 0):
            connection.execute(text("SELECT setval(:sequence, :last)"), {"sequence": sequence, "last": last})
    connection.exec_driver_sql(f'ANALYZE "{table.name}"')


def _target(connection: Connection, table: Table, part: Part) -> str:
    if unknown := set(part.columns) - set(table.c.keys()):
        raise BackupError(f"The backup's table {table.name} has columns that Deskhand did not make: {sorted(unknown)}.")
    quoted = connection.dialect.identifier_preparer.quote
    return f"{quoted(table.name)} ({', '.join(map(quoted, part.columns))})"


def _without_nul(row: Sequence[Any], is_json: Sequence[bool], restored: Restored) -> Sequence[Any]:
    """One character stands in for each, so that offsets into the text still hold."""
    for at, value in enumerate(row):
        if type(value) is str and ("\\u0000" if is_json[at] else "\0") in value:
            mended = NUL_IN_JSON.sub(r"\1\\ufffd", value) if is_json[at] else value.replace("\0", "\ufffd")
            restored.mended += mended != value
            row = [*row[:at], mended, *row[at + 1 :]]
    return row


def _forget_history(settings: Settings) -> None:
    """Redis holds turns that the restored conversations have not had, under version numbers that they will reach."""
    if settings.redis_url is None:
        return
    try:
        with Redis.from_url(settings.redis_url.get_secret_value(), socket_timeout=10) as redis:
            forgetting = redis.pipeline(transaction=False)
            for key in redis.scan_iter("deskhand:*", 1000):
                forgetting.unlink(key)
            forgetting.execute()
    except (RedisError, ValueError) as error:
        raise BackupError(f"Cannot use Redis, so nothing was changed. Check DESKHAND_REDIS_URL. ({error})") from None
