"""deskhand backup, and deskhand restore."""

from pathlib import Path
from typing import Annotated

import typer


def backup(
    destination: Annotated[
        str | None, typer.Argument(help="A new file, or a folder. By default, backups/ in the data folder.")
    ] = None,
) -> None:
    """Write the whole shop to one file, whether or not a server is running, and print its path."""
    from sqlalchemy.exc import DBAPIError

    from bot import schema
    from bot.backups.archive import BackupError
    from bot.backups.taking import FOLDER, new_path, snapshot, take
    from bot.database import cause_of, connect, database_url
    from bot.settings import load_settings

    settings = load_settings()
    url, path = database_url(settings), Path(destination or settings.data / FOLDER).expanduser()
    if not destination or destination.endswith("/") or path.is_dir():
        path = new_path(path, "backup")
    elif destination == "-":
        raise BackupError("A backup goes to a file, so that it is whole or not there. Give a new name, or a folder.")
    elif path.exists():
        raise BackupError(f"{path} exists already. Give a new name, or a folder.")
    if url.drivername == "sqlite" and not Path(str(url.database)).exists():
        raise BackupError(f"There is no shop at {url.database}. Check DESKHAND_DATA and DESKHAND_DATABASE_URL.")
    engine = connect(url)
    try:
        with schema.unchanging(engine), snapshot(engine) as connection:
            take(connection, path)
    except (DBAPIError, engine.dialect.loaded_dbapi.Error) as error:
        raise BackupError(f"No backup was written. {url} said: {cause_of(error)}") from None
    finally:
        engine.dispose()
    print(path)


def restore(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A backup, or - for standard input.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the shop that the database holds. It is backed up first.")
    ] = False,
) -> None:
    """Load a backup into the database that the settings name, SQLite or PostgreSQL. Stop the servers first."""
    import shutil
    import tempfile
    import time
    from typing import IO

    from bot.backups import restoring
    from bot.settings import load_settings

    settings = load_settings()
    with tempfile.TemporaryFile() as copy:
        source: IO[bytes] = file
        if not file.seekable():  # It is read twice: to check it, then to load it.
            shutil.copyfileobj(file, source := copy)
        restored = restoring.restore(source, settings, replace)
    print(f"Restored the shop as it was at {time.strftime('%Y-%m-%d %H:%M:%S UTC', time.gmtime(restored.made_at))}.")
    if restored.replaced:
        print(f"What the database held before is in {restored.replaced}.")
    if restored.mended:
        print(f"PostgreSQL cannot store NUL characters. They became U+FFFD in {restored.mended:,} of the values.")
    if restored.left_out:
        print(f"These tables are not Deskhand's, and were not restored: {', '.join(restored.left_out)}.")
