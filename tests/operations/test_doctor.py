import pytest
from sqlalchemy import text, update
from typer.testing import CliRunner

from bot.cli import app
from bot.desk.mail import MailServer
from bot.operations.alerts import Alerts
from bot.preferences import Preferences
from dialogues.conversations import Conversations
from dialogues.tables import messages
from tests.channels.services import TOKEN, Telegram, standing_in
from tests.desk.conftest import mailbox  # noqa: F401
from tests.support.website import serving_website


@pytest.fixture
def doctor(tmp_path):
    def run(more=(), **settings):
        named = {f"DESKHAND_{name.upper()}": str(value) for name, value in {"data": tmp_path, **settings}.items()}
        result = CliRunner().invoke(app, ["doctor"], env=named | dict(more), catch_exceptions=False)
        failures = {line[6:20].strip() for line in result.output.splitlines() if line.startswith("fail")}
        assert result.exit_code == bool(failures)
        return failures, result.output

    return run


def test_before_the_first_start_nothing_fails_and_nothing_is_made(doctor, tmp_path):
    failures, said = doctor(data=tmp_path / "data", models=tmp_path / "models", redis_uri="redis://x")
    assert not failures
    assert "`deskhand serve` makes one" in said
    assert "Did you mean DESKHAND_REDIS_URL?" in said
    assert list(tmp_path.iterdir()) == []


def test_a_sound_shop_passes_and_its_services_are_only_asked(doctor, engine, backend, mailbox):  # noqa: F811
    Preferences(engine).set("mail", MailServer(**mailbox.settings))
    with serving_website() as website, standing_in(Telegram) as telegram:
        website.pages = {"/healthz": "ok", "/health": "ok"}
        addresses = {"public_url": website.url, "action_url": f"{website.url}/webhook"}
        failures, said = doctor(telegram.environment(), allow_private_addresses=True, **addresses, **backend)
    assert not failures
    assert "Nothing is stuck" in said
    assert [path.rpartition("/")[2] for path, _, _ in telegram.calls] == ["getMe"]
    assert (website.requests, mailbox.letters) == (["/healthz", "/health"], [])


def test_each_broken_part_fails_and_no_secret_is_shown(doctor, postgres_url, redis_url, tmp_path):
    (tmp_path / "file").touch()
    with serving_website() as website, standing_in(Telegram) as telegram:
        failures, said = doctor(
            telegram.environment() | {"DESKHAND_TELEGRAM_TOKEN": f"{TOKEN}-hush"},
            data=tmp_path / "file",
            database_url=postgres_url.replace("test@", "nobody:hush@"),
            redis_url=redis_url.replace("//", "//nobody:hush@"),
            public_url=website.url,
            action_url=f"{website.url}/webhook?token=hush",
            slack_token="hush",
        )
    assert failures == {"data folder", "database", "Redis", "public URL", "action server", "telegram", "slack"}
    assert "Set DESKHAND_SLACK_SECRET" in said
    assert "hush" not in said
    assert doctor(boldness="rash")[0] == {"settings"}


def test_stuck_work_and_alerts_fail_and_an_old_schema_is_left_alone(doctor, engine, backend):
    conversations = Conversations(engine)
    conversations.receive(conversations.start("web")[0], "Hello", None)
    assert not doctor(**backend)[0]
    Alerts(engine).fail("site", "1", "help.example.com")
    with engine.begin() as connection:
        connection.execute(update(messages).values(created_at=messages.c.created_at - 600))
    failures, said = doctor(**backend)
    assert failures == {"work"}
    assert "Unfinished turns: 1, the oldest for 10 minutes" in said
    assert "The site help.example.com could not be refreshed" in said
    for revision, expected in (("0009", set()), ("9999", {"database"})):
        with engine.begin() as connection:
            connection.execute(text(f"UPDATE alembic_version SET version_num = '{revision}'"))
        assert doctor(**backend)[0] == expected
        with engine.connect() as connection:
            assert connection.scalar(text("SELECT version_num FROM alembic_version")) == revision
