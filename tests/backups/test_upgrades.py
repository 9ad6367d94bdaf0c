"""A later release is played by a copy of the migrations with one more."""

import io
import shutil
import subprocess
import sys

import pytest

from bot import schema
from bot.backups.restoring import restore
from bot.database import MigrationFailed, connect, created, open_database
from bot.errors import BadSetting
from bot.settings import Settings
from tests.support.releases import contents, sqlite_only

MIGRATIONS = schema.MIGRATIONS
LATER = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9999", "{head}"
def upgrade():
    op.create_table("later", sa.Column("staff_id", sa.Integer, sa.ForeignKey("staff.id")))
    with op.batch_alter_table("conversations") as table:
        table.alter_column("channel", type_=sa.String(64))
    {more}
"""
START = """
import sys, pathlib, bot.schema, bot.database, bot.settings
bot.schema.MIGRATIONS = pathlib.Path(sys.argv[1])
print("ready", flush=True)
sys.stdin.read()
bot.database.open_database(bot.settings.Settings(data=sys.argv[2], database_url=sys.argv[3] or None))
"""


def install(migrations):
    schema.MIGRATIONS = migrations
    schema.revisions.cache_clear()


def start(migrations, settings):
    install(migrations)
    open_database(settings).dispose()


@pytest.fixture
def later_release(tmp_path):
    def made(more=""):
        folder = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
        (folder / "versions" / "9999_later.py").write_text(LATER.format(head=schema.head(), more=more))
        return folder

    yield made
    install(MIGRATIONS)


def rows(settings):
    return contents(connect(created(settings)))


def test_racing_processes_upgrade_after_one_backup_which_rolls_it_back(settings, backend, later_release):
    before = rows(settings)
    command = [sys.executable, "-c", START, later_release(), settings.data, backend.get("database_url", "")]
    racers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.close()
    assert [racer.wait() for racer in racers] == [0, 0]
    assert rows(settings) == before | {"later": []}
    (backup,) = (settings.data / "backups").iterdir()

    with pytest.raises(BadSetting, match=r"later Deskhand.*deskhand restore"):
        open_database(settings)
    restore(io.BytesIO(backup.read_bytes()), settings, replace=True)
    assert contents(open_database(settings)) == before


def test_a_failed_migration_leaves_the_old_release_working(settings, later_release):
    before = rows(settings)
    with pytest.raises(MigrationFailed, match="Nothing was changed"):
        start(later_release("op.execute('DELETE FROM notes'); op.execute('INSERT INTO later VALUES (77)')"), settings)
    install(MIGRATIONS)
    assert contents(open_database(settings)) == before


@sqlite_only
def test_no_upgrade_goes_ahead_without_its_backup(settings, later_release):
    before = rows(settings)
    (settings.data / "backups").write_text("in the way")
    with pytest.raises(MigrationFailed, match="not upgraded without a backup"):
        start(later_release(), settings)
    assert rows(settings) == before


@sqlite_only
def test_one_backup_is_kept_for_each_of_the_last_three_upgrades(settings, later_release):
    (folder := settings.data / "backups").mkdir()
    kept = ["backup-2001", "before-upgrade-0002-2002", "before-upgrade-0003-2003"]
    # The last is from a try at this same upgrade, which a supervisor may repeat without end.
    for name in (*kept, "before-upgrade-0001-2001", f"before-upgrade-{schema.head()}-2004"):
        (folder / f"{name}.deskhand").touch()
    start(later_release(), settings)
    *older, latest = sorted(folder.iterdir())
    assert [path.stem for path in older] == kept
    assert latest.stat().st_size


def test_an_empty_database_needs_no_backup(tmp_path, later_release):
    open_database(settings := Settings(data=tmp_path / "data")).dispose()
    start(later_release(), settings)
    assert not (settings.data / "backups").exists()
