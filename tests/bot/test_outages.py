"""A database that is away, a full disk, and a Redis that is away or hangs."""

import signal
import threading
from itertools import count

import pytest
from redis import Redis, RedisError
from sqlalchemy import event, select
from sqlalchemy.exc import OperationalError
from tenacity import stop_after_attempt

from benchmarks.chaos.servers import PostgresServer, RedisServer
from bot.database import open_database
from bot.errors import BadSetting
from bot.jobs.queues import JobQueue
from bot.jobs.workers import running, sweeping
from bot.redis_client import open_redis
from bot.settings import Settings
from dialogues.conversations import Conversations
from dialogues.outages import record
from dialogues.outbox import Outbox
from dialogues.tables import deliveries
from knowledge_base.digest import digest
from knowledge_base.ingestion import ingest, waiting
from knowledge_base.leasing import MOST_ATTEMPTS
from knowledge_base.library import Library
from tests.support.backends import started
from tests.support.samples import long_text
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def postgres():
    with started(PostgresServer) as server:
        yield server


def limit_pages(engine):
    """SQLite then refuses to grow, exactly as on a full disk. Returns what makes room again."""

    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages[0]}")

    pages = [1]  # It stops at the pages in use.
    event.listen(engine, "checkout", limit)
    return lambda: pages.insert(0, 2**30)


def test_without_its_database_a_server_says_when_to_retry_and_then_recovers(start_shop, postgres):
    shop = start_shop(database_url=f"{postgres.url}/postgres")
    customer = shop.customer()
    postgres.stop()
    shop.services.flows.warm()  # Its thread has nobody to catch an error.
    refusals = [
        customer.post("hello", "same"),
        shop.post_file("a.txt", b"Text."),
        shop.admin.get(f"{shop.url}/healthz"),
    ]
    postgres.start()
    assert [(each.status_code, "Retry-After" in each.headers) for each in refusals] == [(503, True)] * 3
    assert "database" in refusals[0].json()["detail"]
    assert len(customer.post("hello", "same").json()["replies"]) == 1
    assert len(customer.transcript()["messages"]) == 2


def test_a_reply_that_was_sent_as_the_database_went_away_is_not_sent_again(postgres):
    engine = open_database(Settings(database_url=f"{postgres.url}/postgres"))
    conversation, _ = Conversations(engine).start("telegram")
    Conversations(engine).reply_as_agent(conversation, "Sam here.", "sam")
    restart = threading.Timer(0.3, postgres.start)
    Outbox(engine, lambda *_: postgres.stop() or restart.start()).deliver(conversation)
    restart.join()
    with engine.connect() as connection:
        assert connection.execute(select(deliveries).filter_by(conversation_id=conversation)).all() == []
    engine.dispose()


def test_postgresql_soon_frees_the_locks_of_a_machine_that_vanishes(postgres):
    engine = open_database(Settings(database_url=f"{postgres.url}/postgres"))
    engine.dispose()
    for _ in range(2):  # The second time, after a rollback.
        with engine.connect() as connection:
            assert connection.exec_driver_sql("SHOW tcp_keepalives_idle").scalar() == "10"
    engine.dispose()


@pytest.mark.parametrize(("refusals", "entries"), [(2, 1), (1000, 0)])
def test_a_change_is_reported_as_made_though_the_database_goes_before_its_audit(
    shop, monkeypatch, caplog, refusals, entries
):
    monkeypatch.setattr(record.retry, "stop", stop_after_attempt(3))
    tries = count()

    @event.listens_for(shop.services.engine, "before_cursor_execute")
    def refuse(_connection, _cursor, statement, *_):
        if statement.startswith("INSERT INTO audit_log") and next(tries) < refusals:
            raise OperationalError(statement, None, OSError())

    answer = shop.post_file("a.txt", b"Text.")
    assert (answer.is_success, len(shop.services.accounts.audit.page(10))) == (True, entries)
    assert (answer.json()["id"] in caplog.text) == (not entries)


def test_a_full_disk_is_named_and_loses_nothing(shop):
    customer, text = shop.customer(), "hello " * 1300
    customer.say("hello")
    make_room = limit_pages(shop.services.engine)
    upload = shop.post_file("guide.txt", long_text(3000))
    for number in range(50):
        if (message := customer.post(text, str(number))).is_error:
            break
    for refusal in (upload, message):
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "30")
        assert "disk is full" in refusal.json()["detail"]
    assert customer.transcript()["messages"][0]["text"] == "hello"

    make_room()
    customer.post(text, str(number)).raise_for_status()
    said = [each["client_id"] for each in customer.transcript()["messages"] if each["role"] == "customer"]
    assert said[1:] == [str(each) for each in range(number + 1)]
    assert shop.services.conversations.next_pending(customer.id) is None


def test_a_full_disk_is_not_held_against_a_file(tmp_path):
    engine = open_database(Settings(data=tmp_path))
    library = Library(engine)
    document = library.add("guide.txt", long_text(100))
    make_room = limit_pages(engine)
    for _ in range(MOST_ATTEMPTS + 1):
        with pytest.raises(OperationalError, match="full"):
            ingest(engine, document.version, digest)
        assert waiting(engine, parsed=False) == [document.version]
    make_room()
    ingest(engine, document.version, digest)
    assert library.get(document.id).live_version == document.version


def test_a_server_starts_without_redis_and_uses_it_when_it_comes(start_shop):
    with started(RedisServer) as server:
        server.stop()
        customer = start_shop(redis_url=server.url).customer()
        assert customer.say("hello")["kind"] == "chat"
        server.start()
        with Redis.from_url(server.url) as redis:
            wait_for(lambda: redis.pubsub_channels())
            customer.say("hello")
            assert redis.get(f"deskhand:history:{customer.id}")


def test_a_redis_that_hangs_is_not_waited_for_twice():
    with started(RedisServer) as server:
        server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(RedisError, match="a moment ago"):
            open_redis(Settings(redis_url=server.url)).ping()


def test_work_goes_on_when_redis_holds_a_backlog_but_refuses_writes(monkeypatch):
    monkeypatch.setattr("bot.jobs.workers.SWEEP_SECONDS", 0.01)
    with started(RedisServer) as server, Redis.from_url(server.url) as redis:
        unfinished = {"7"}
        queue = JobQueue("test", redis, unfinished.discard, unfinished.copy)
        queue.put("7")
        redis.config_set("min-replicas-to-write", 1)
        with running([queue.work, sweeping([queue])], threading.Event()):
            wait_for(lambda: not unfinished, 10)


def test_a_wrong_redis_password_is_refused(redis_url):
    with pytest.raises(BadSetting, match="DESKHAND_REDIS_URL"):
        open_redis(Settings(redis_url=redis_url.replace("//", "//me:wrong@")))
