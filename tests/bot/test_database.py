import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import bot.services
import bot.tables
import dialogues.tables
import knowledge_base.tables
from bot import schema
from bot.database import open_database
from bot.errors import BadSetting
from bot.settings import Settings
from tests.support.backends import free_port


def test_the_migrations_make_exactly_the_tables_in_the_code(engine):
    wanted = [package.tables.metadata for package in (bot, dialogues, knowledge_base)]
    with engine.connect() as connection:
        # The full-text index differs by database, so only its migration describes it.
        options = {"include_name": lambda name, *_: not (name or "").startswith("message_search")}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), wanted) == []


def test_the_migrations_are_named_in_their_order():
    history = [script.revision for script in ScriptDirectory(schema.MIGRATIONS).walk_revisions()]
    assert schema.revisions() == history[::-1]


def test_a_database_from_a_later_release_is_left_alone(engine, backend, tmp_path):
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(BadSetting, match="later Deskhand"):
        open_database(Settings(data=tmp_path, **backend))


def test_only_its_owner_can_read_the_database_file(tmp_path):
    open_database(Settings(data=tmp_path))
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("deskhand.db*") if path.suffix != ".lock"} == {0o600}


def test_an_unreachable_database_is_named_without_its_password():
    with pytest.raises(BadSetting, match="DESKHAND_DATABASE_URL") as refusal:
        open_database(Settings(database_url=f"postgresql://me:hunter2@127.0.0.1:{free_port()}/shop"))
    assert "hunter2" not in str(refusal.value)
