import gzip
import io
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import pytest
from redis import Redis
from sqlalchemy import insert, inspect, select, update

from bot import schema
from bot.backups import archive, taking
from bot.backups.archive import BackupError
from bot.backups.restoring import restore
from bot.database import connect, created, open_database
from bot.errors import BadSetting
from bot.settings import Settings
from bot.tables import preferences
from dialogues.conversations import Conversations
from dialogues.history import RedisHistory
from dialogues.search import matching_messages
from dialogues.tables import messages
from knowledge_base.library import Library
from tests.support.backends import free_port
from tests.support.releases import RELEASES, contents, small_shop

COMMAND = Path(sys.executable).with_name("deskhand")
BACKUP = (RELEASES[-1] / "backup.deskhand").read_bytes()


def backed_up(engine, path):
    with taking.snapshot(engine) as connection:
        taking.take(connection, path)
    engine.dispose()
    return io.BytesIO(path.read_bytes())


def opened(settings):
    return connect(created(settings))


def run(data, *arguments, **options):
    environment = {**os.environ, "DESKHAND_DATA": str(data), "DESKHAND_MODELS": str(data / "no models")}
    return subprocess.run([COMMAND, *arguments], env=environment, capture_output=True, check=False, **options)


@pytest.fixture
def target(backend, tmp_path):
    return Settings(data=tmp_path / "target", **backend)


def test_a_shop_goes_to_postgresql_and_back_unchanged(tmp_path, postgres_url):
    source = open_database(small_shop(tmp_path / "first"))
    library = Library(source)
    library.delete((deleted := library.add("gone.txt", b"Gone.")).id)
    with source.begin() as connection:
        odd = [5, 0.1 + 0.2, None, "tab\t\\N\r\n\\u0000 ü 🎺", {"a": [True]}]
        connection.execute(insert(preferences), [{"name": str(at), "value": each} for at, each in enumerate(odd)])
    wanted, file = contents(source), backed_up(source, tmp_path / "from-sqlite")

    for settings in (Settings(data=tmp_path, database_url=postgres_url), Settings(data=tmp_path / "second")):
        assert restore(file, settings).mended == 0
        engine = open_database(settings)
        assert contents(engine) == wanted
        file = backed_up(engine, tmp_path / "onward")
        assert Library(engine).add("new.txt", b"New.").version == deleted.version + 1
        conversations = Conversations(engine)
        conversations.receive(conversations.start("web")[0], "More trombones", None)
        with engine.connect() as connection:
            assert [text[:6] for _, text in matching_messages(connection, "trombones")] == ["More t", "Do you"]


def test_nul_characters_are_replaced_for_postgresql_and_counted(tmp_path, postgres_url):
    source = open_database(small_shop(tmp_path / "data"))
    with source.begin() as connection:
        connection.execute(update(messages).where(messages.c.role == "agent").values(text="a\0b", reply={"k": "\\\0"}))
    settings = Settings(data=tmp_path, database_url=postgres_url)
    assert restore(backed_up(source, tmp_path / "backup"), settings).mended == 2
    with opened(settings).connect() as connection:
        stored = select(messages.c.text, messages.c.reply["k"].as_string()).where(messages.c.role == "agent")
        assert connection.execute(stored).one() == ("a\ufffdb", "\\\ufffd")


def test_a_value_that_postgresql_refuses_is_traced_to_its_table_and_not_quoted(tmp_path, postgres_url):
    source = open_database(small_shop(tmp_path / "data"))
    with source.begin() as connection:
        connection.execute(update(messages).values(role="secret" * 9).where(messages.c.role == "agent"))
    with pytest.raises(BackupError, match=r"row of messages: value too long[^\n]*$"):
        restore(backed_up(source, tmp_path / "backup"), settings := Settings(data=tmp_path, database_url=postgres_url))
    assert contents(opened(settings)) == {}


def test_writes_during_a_backup_go_on_and_are_left_out_of_it(settings, tmp_path, monkeypatch):
    wanted, engine, rows = contents(opened(settings)), opened(settings), taking._rows
    conversations = Conversations(engine)

    def after_a_write(*arguments):
        conversations.receive(conversations.start("web")[0], "Meanwhile", None)
        return rows(*arguments)

    monkeypatch.setattr(taking, "_rows", after_a_write)
    restore(backed_up(engine, tmp_path / "backup"), copy := Settings(data=tmp_path / "copy"))
    assert contents(opened(copy)) == wanted != contents(engine)


def test_a_shop_is_replaced_only_when_asked_and_stopped_and_is_kept(target, tmp_path):
    running = open_database(target)
    Library(running).add("mine.txt", b"Mine.")
    with running.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE not_ours AS SELECT 7 AS number")
    with pytest.raises(BackupError, match="Deskhand is running"):
        restore(io.BytesIO(BACKUP), target, replace=True)
    before = contents(running)
    with pytest.raises(BackupError, match="--replace"):
        restore(io.BytesIO(BACKUP), target)
    assert contents(running) == before

    kept = restore(io.BytesIO(BACKUP), target, replace=True).replaced
    assert "mine.txt" not in [row["name"] for row in contents(running)["documents"]]
    with running.connect() as connection:
        assert connection.exec_driver_sql("SELECT number FROM not_ours").scalar() == 7
    restore(io.BytesIO(kept.read_bytes()), copy := Settings(data=tmp_path / "copy"))
    assert contents(opened(copy)) == before


@pytest.mark.parametrize("revision", ["3f2a9c1b7d4e", "0002"])
def test_a_database_that_another_program_migrates_is_left_alone(target, revision):
    engine = opened(target)
    with engine.begin() as connection:
        connection.exec_driver_sql(f"CREATE TABLE alembic_version AS SELECT '{revision}' AS version_num")
        connection.exec_driver_sql("CREATE TABLE orders AS SELECT 7 AS number")
    engine.dispose()
    with pytest.raises(BadSetting, match="another program"):
        restore(io.BytesIO(BACKUP), target, replace=True)
    with pytest.raises(BadSetting, match="another program"):
        open_database(target)
    assert sorted(inspect(engine).get_table_names()) == ["alembic_version", "orders"]


def test_a_restore_that_fails_at_its_last_step_changes_nothing(target):
    engine = open_database(target)
    Library(engine).add("mine.txt", b"Mine.")
    before = contents(engine)
    without_redis = Settings(**target.model_dump() | {"redis_url": f"redis://127.0.0.1:{free_port()}"})
    with pytest.raises(BackupError, match="DESKHAND_REDIS_URL"):
        restore(io.BytesIO(BACKUP), without_redis, replace=True)
    assert contents(engine) == before


def test_history_from_after_the_backup_leaves_redis(tmp_path, redis_url):
    redis = Redis.from_url(redis_url)
    RedisHistory(redis).put("abc", 5, [])
    redis.set("not-ours", 1)
    restore(io.BytesIO(BACKUP), Settings(data=tmp_path, redis_url=redis_url))
    assert redis.keys() == [b"not-ours"]


def test_a_backup_of_an_older_schema_is_migrated_as_it_is_restored(target, tmp_path):
    old = opened(Settings(data=tmp_path / "old"))
    with schema.changing(old) as connection:
        schema.upgrade(connection, "0006")
        connection.exec_driver_sql(
            "INSERT INTO conversations (id, token_hash, channel, state, state_since, version, last_seq, memory, "
            "created_at) VALUES ('abc', '', 'web', 'waiting', 9, 0, 0, '{}', 1)"
        )
    restore(backed_up(old, tmp_path / "backup"), target)
    assert [(row["customer"], row["queued_at"]) for row in contents(opened(target))["conversations"]] == [("abc", 9)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a Deskhand backup"),
        (b"SQLite format 3\0", "not a Deskhand backup"),
        (gzip.compress(b"-- PostgreSQL database dump\n"), "not a Deskhand backup"),
        (gzip.decompress(BACKUP), "has been unpacked"),
        (BACKUP[:20], "damaged or cut off"),
        (BACKUP[:-1], "damaged or cut off"),
        (BACKUP[:5000] + bytes([BACKUP[5000] ^ 1]) + BACKUP[5001:], "damaged or cut off"),
        (BACKUP.replace(b"\n", b"\r\n"), "damaged or cut off"),
        (gzip.compress(archive.SIGNATURE), "damaged or cut off"),
    ],
    ids=["empty", "database", "dump", "unpacked", "start only", "last byte", "one bit", "line ends", "no records"],
)
def test_a_bad_file_is_refused_before_anything_is_touched(content, message, tmp_path):
    with pytest.raises(BackupError, match=message):
        restore(io.BytesIO(content), Settings(data=tmp_path / "data"), replace=True)
    assert not (tmp_path / "data").exists()


def test_a_later_releases_backup_is_refused(tmp_path):
    archive.write(tmp_path / "later", "9999", [])
    with pytest.raises(BackupError, match="later Deskhand"):
        restore(io.BytesIO((tmp_path / "later").read_bytes()), Settings(data=tmp_path / "data"))


@pytest.mark.parametrize("content", [BACKUP * 2, gzip.compress(gzip.decompress(BACKUP)[:-1], 1)], ids=["two", "part"])
def test_sound_compression_around_wrong_records_is_refused_too(content, tmp_path):
    with pytest.raises(BackupError, match=r"more than one|cut off"):
        restore(io.BytesIO(content), settings := Settings(data=tmp_path))
    assert contents(opened(settings)) == {}


def test_the_commands_need_no_models_and_keep_the_file_private(tmp_path):
    settings = small_shop(tmp_path / "data")
    path = Path(run(settings.data, "backup", text=True).stdout.strip())
    assert (path.parent, path.stat().st_mode & 0o777) == (settings.data / "backups", 0o600)
    assert b"exists already" in run(settings.data, "backup", settings.data / "deskhand.db").stderr
    assert b"Restored the shop" in run(tmp_path / "copy", "restore", "-", input=path.read_bytes()).stdout
    assert contents(opened(Settings(data=tmp_path / "copy"))) == contents(open_database(settings))
    assert b"There is no shop" in run(tmp_path / "mistyped", "backup").stderr


def test_a_backup_that_runs_out_of_room_leaves_no_file(tmp_path):
    settings = small_shop(tmp_path / "data")
    (folder := tmp_path / "out").mkdir()
    (abandoned := folder / f".killed{archive.PARTIAL}").touch()
    os.utime(abandoned, (0, time.time() - 2 * archive.ABANDONED_SECONDS))
    room = len(BACKUP) // 2, len(BACKUP) // 2
    result = run(settings.data, "backup", folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert (result.returncode, list(folder.iterdir())) == (1, [])
    assert b"Cannot write a backup" in result.stderr


def test_help_imports_nothing_heavy():
    script = "import sys, bot.cli; bot.cli.app(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"rich", "sqlalchemy", "pydantic", "numpy"}.isdisjoint(loaded)
