"""Opens the database and brings its schema up to date."""

import logging
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from bot import schema
from bot.backups.archive import BackupError
from bot.backups.taking import FOLDER, SUFFIX, new_path, snapshot, take
from bot.errors import BadSetting, BotError
from bot.settings import Settings
from bot.sqlite_writers import queueing_engine

APPLICATION = "deskhand"
DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
POSTGRESQL_OPTIONS = {
    "application_name": APPLICATION,
    "connect_timeout": 5,
    # Without these, a machine that vanishes leaves a query hanging for a quarter of an hour.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
# The same from PostgreSQL's side, which would keep a vanished machine's row locks for two hours.
POSTGRESQL_SESSION = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; "
    "SET tcp_user_timeout = 30000"
)
BEFORE_UPGRADE, KEPT_BACKUPS = "before-upgrade", 3
log = logging.getLogger(__name__)


class MigrationFailed(BotError):
    """The database could not be brought up to date, and is as it was."""


def open_database(settings: Settings) -> Engine:
    engine = connect(created(settings))
    try:
        migrate(engine, settings.data / FOLDER)
    except (DBAPIError, OSError) as error:
        setting = "DESKHAND_DATABASE_URL" if settings.database_url else "DESKHAND_DATA"
        cause = getattr(error, "orig", error)
        raise BadSetting(f"Cannot use the database at {engine.url}. Check {setting}. It said: {cause}") from None
    except BotError:
        engine.dispose()
        raise
    return engine


def connect(url: URL) -> Engine:
    """The database as it is, with no migration."""
    if url.drivername != "sqlite":
        # With a smaller pool, 16 customers at once would open and close a connection on most turns.
        pool = {"pool_size": 15, "max_overflow": 5, "pool_pre_ping": True}
        engine = create_engine(url, connect_args=POSTGRESQL_OPTIONS, hide_parameters=True, **pool)
        event.listen(engine, "connect", _configure_postgresql)
        return engine
    engine = queueing_engine(url)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def migrate(engine: Engine, backups: Path) -> None:
    """All or nothing, after a backup. Of several processes, one does it and the rest wait."""
    with schema.unchanging(engine) as connection:
        if schema.revision_of(connection) == schema.head():
            return
    with schema.changing(engine) as connection:
        revision = schema.revision_of(connection)
        if revision == schema.head():
            return
        if revision and revision not in schema.revisions():
            raise BadSetting(
                "The database was written by a later Deskhand. Upgrade this one, "
                f"or go back with `deskhand restore --replace` and a backup from {backups}."
            )
        if schema.holds_data(connection):
            _back_up(engine, backups, f"{BEFORE_UPGRADE}-{revision}")
        try:
            schema.upgrade(connection, schema.head())
            schema.check_references(connection)
        except Exception as error:
            if revision is None:
                raise
            raise MigrationFailed(
                f"Upgrading the database failed: {cause_of(error)}\n"
                "Nothing was changed, so the release that you ran before still works."
            ) from error


def upsert_into(engine: Engine, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can say what to do on a conflict, which each database spells its own way."""
    return (sqlite if engine.dialect.name == "sqlite" else postgresql).insert(table)


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data / "deskhand.db"))
    advice = "DESKHAND_DATABASE_URL must look like postgresql://user:password@host/name or sqlite:///file."
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise BadSetting(advice) from None
    if url.get_backend_name() not in DRIVERS or url.database in (None, "", ":memory:"):
        raise BadSetting(advice)
    return url.set(drivername=DRIVERS[url.get_backend_name()])


def created(settings: Settings) -> URL:
    """The database's URL, once a SQLite file is there."""
    url = database_url(settings)
    if url.drivername == "sqlite" and not (path := Path(str(url.database))).exists():
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The folder may exist already, open to all. SQLite gives its side files this file's mode.
            path.touch(mode=0o600)
        except OSError as error:
            setting = "DESKHAND_DATABASE_URL" if settings.database_url else "DESKHAND_DATA"
            raise BadSetting(f"Cannot write to the data folder. Check {setting}. ({error})") from None
    return url


def cause_of(error: Exception) -> str:
    """Only the first line, as the rest may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def _back_up(engine: Engine, folder: Path, kind: str) -> None:
    path = new_path(folder, kind)
    try:
        with snapshot(engine) as connection:
            take(connection, path)
    except BackupError as error:
        raise MigrationFailed(f"The database is not upgraded without a backup. {error} Check DESKHAND_DATA.") from None
    log.warning("Upgrading the database. It is backed up as it was in %s", path)
    # A migration that fails at each restart must not crowd out the backups of earlier releases.
    tries = set(folder.glob(f"{kind}-*{SUFFIX}"))
    others = sorted(set(folder.glob(f"{BEFORE_UPGRADE}-*{SUFFIX}")) - tries, reverse=True)
    for earlier in (*tries - {path}, *others[KEPT_BACKUPS - 1 :]):
        earlier.unlink(missing_ok=True)


def _configure_postgresql(connection: Any, _: Any) -> None:
    connection.execute(POSTGRESQL_SESSION)
    connection.commit()


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")
