"""Opens the database and brings its schema up to date."""

from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Engine, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from bot.errors import BadSetting
from bot.settings import Settings

MIGRATIONS = Path(__file__).parent / "migrations"
MIGRATION_LOCK = 0xDE5C
DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}


def open_database(settings: Settings) -> Engine:
    url = _url(settings)
    if url.drivername == "sqlite":
        # Writers queue for the lock at their first write; reads before it hold nothing.
        engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"}, hide_parameters=True)
        event.listen(engine, "connect", _configure_sqlite)
    else:
        engine = create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 5}, hide_parameters=True)
    try:
        migrate(engine)
    except DBAPIError as error:
        setting = "DESKHAND_DATABASE_URL" if settings.database_url else "DESKHAND_DATA"
        raise BadSetting(f"Cannot use the database at {url}. Check {setting}. It said: {error.orig}") from None
    except CommandError as error:
        raise BadSetting(f"The database was written by a later Deskhand. Upgrade this one. ({error})") from None
    return engine


def migrate(engine: Engine) -> None:
    """All or nothing, and one process at a time."""
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    if engine.dialect.name == "sqlite":
        # Switching a new file to WAL fails at once, rather than waits, if another process is doing so.
        with FileLock(f"{engine.url.database}.lock"):
            engine.connect().close()
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def upsert_into(engine: Engine, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can say what to do on a conflict, which each database spells its own way."""
    return (sqlite if engine.dialect.name == "sqlite" else postgresql).insert(table)


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        path = settings.data / "deskhand.db"
        try:
            settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The folder may exist already, open to all. SQLite gives its side files this file's mode.
            path.touch(mode=0o600)
        except OSError as error:
            raise BadSetting(f"Cannot write to the data folder. Check DESKHAND_DATA. ({error})") from None
        return URL.create("sqlite", database=str(path))
    advice = "DESKHAND_DATABASE_URL must look like postgresql://user:password@host/name or sqlite:///file."
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise BadSetting(advice) from None
    if url.get_backend_name() not in DRIVERS or url.database in (None, "", ":memory:"):
        raise BadSetting(advice)
    return url.set(drivername=DRIVERS[url.get_backend_name()])


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA foreign_keys=ON")
