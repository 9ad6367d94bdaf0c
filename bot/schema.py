"""The schema's history: which revision a database is at, which tables each has, and moving on to a later one."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, Engine, MetaData, Table, create_engine, func, inspect, select, text

from bot.errors import BadSetting, BotError

MIGRATIONS = Path(__file__).parent / "migrations"
LOCK = 0xDE5C
VERSION_TABLE = "alembic_version"
# Every release must keep this table. It tells our database from that of another program that uses Alembic.
OWN_TABLE = "knowledge_revision"
# The full-text index and its own tables. Each database builds them from the messages, in its own way.
SEARCH_PREFIX = "message_search"


@cache
def revisions() -> list[str]:
    """The earliest first. A migration's file starts with its revision, so most starts need not import Alembic."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def head() -> str:
    return revisions()[-1]


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    if not inspect(connection).has_table(OWN_TABLE):
        raise BadSetting("The database is another program's. Give Deskhand one of its own in DESKHAND_DATABASE_URL.")
    return connection.execute(text(f"SELECT version_num FROM {VERSION_TABLE}")).scalar_one_or_none()


def upgrade(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


@contextmanager
def changing(engine: Engine) -> Iterator[Connection]:
    """A transaction in which the schema may change: all or nothing, and one process at a time."""
    if engine.dialect.name != "sqlite":
        with engine.begin() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(LOCK)))
            yield connection
        return
    # SQLite's own lock gives up after a while, and a backup can take longer.
    with file_lock(engine), engine.connect() as connection:
        try:
            # SQLite alters a table by dropping it, which would cascade to every row that refers to it.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()
        finally:
            connection.invalidate()  # With those settings it must not go back to the pool.


def check_references(connection: Connection) -> None:
    """Call it last in `changing`, where SQLite does not enforce them."""
    if connection.dialect.name == "sqlite" and (
        orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    ):
        raise BotError(f"Rows of {orphan[0]} refer to missing rows of {orphan[2]}.")


@contextmanager
def unchanging(engine: Engine) -> Iterator[Connection]:
    """Waits for a migration or restore to end. PostgreSQL does not hide one from a snapshot, so there it bars more."""
    if engine.dialect.name == "sqlite":
        # Switching a new file to WAL fails at once, rather than waits, if another process is doing so.
        with file_lock(engine):
            engine.connect().close()
    with engine.begin() as connection:
        if engine.dialect.name != "sqlite":
            connection.execute(select(func.pg_advisory_xact_lock_shared(LOCK)))
        yield connection


def file_lock(engine: Engine) -> FileLock:
    return FileLock(f"{engine.url.database}.lock", is_singleton=True)


def own_tables(connection: Connection) -> list[Table]:
    """Deskhand's tables as the database has them, parents first. At a later release's revision, all are taken to be."""
    revision, metadata = revision_of(connection), MetaData()
    if revision is None:
        return []
    names = _first_rows(revision).keys() if revision in revisions() else _data_tables(connection)
    metadata.reflect(connection, only=lambda name, _: name in names)
    return metadata.sorted_tables


def holds_data(connection: Connection) -> bool:
    """Whether it has more than the rows that the migrations put in."""
    revision = revision_of(connection)
    if revision not in revisions():
        return revision is not None
    first = _first_rows(revision)
    return any(
        connection.scalar(select(1).select_from(each).offset(first[each.name]).limit(1))
        for each in own_tables(connection)
    )


@cache
def _first_rows(revision: str) -> dict[str, int]:
    """By table, how many rows a new database has."""
    engine = create_engine("sqlite://")
    with engine.begin() as connection:
        upgrade(connection, revision)
        counts = {name: f'SELECT count(*) FROM "{name}"' for name in _data_tables(connection)}
        rows = {name: connection.exec_driver_sql(query).scalar_one() for name, query in counts.items()}
    engine.dispose()
    return rows


def _data_tables(connection: Connection) -> set[str]:
    return {
        name for name in inspect(connection).get_table_names() if not name.startswith((VERSION_TABLE, SEARCH_PREFIX))
    }
