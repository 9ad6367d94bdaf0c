"""Several processes that share only the database."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from bot.database import open_database
from bot.jobs.schedule import Periodic, Schedule
from bot.services import Services
from bot.settings import Settings
from dialogues.conversations import Conversations
from dialogues.outbox import Outbox
from dialogues.recovery import Recovery
from dialogues.tables import deliveries, messages
from knowledge_base.catalogue.feeds import Feeds
from knowledge_base.catalogue.store import Catalogue
from tests.support.samples import warranty
from tests.support.waiting import wait_for

QUESTION = "How long does the warranty last?"
FLOW = """
title: Report a fault
examples: [my kettle has stopped working, I want to report a fault, the kettle is broken]
steps:
  - say: {}
"""


def test_every_change_holds_on_a_replica_that_is_never_told(start_shop, postgres_url, tmp_path):
    one = start_shop(database_url=postgres_url)
    other = start_shop(database_url=postgres_url, data=tmp_path / "apart", duties=["chat"])

    def imported(kind, rows):
        one.admin.post(f"/{kind}/import", files={"file": ("rows.csv", rows.encode())}).raise_for_status()

    for number in (37, 12):
        document = one.post_file("w.txt", warranty(number)).json()
        imported("products", f"Name,Price\nTrail rack,{number}\n")
        imported("faqs", f"question,answer\nWhere can I park?,In bay {number}.\n")
        imported("intents", f"text,intent\nlabel {number} my parcel,label_{number}\n")
        one.admin.put("/flows/fault", json={"source": FLOW.format(f"Call desk {number}.")}).raise_for_status()
        one.services.voice.change({"greeting": f"Welcome to shop {number}."}, None)
        assert one.finished(document["id"])["status"] == "ready"
        for question in (
            QUESTION,
            "How much is the Trail rack?",
            "Where can I park?",
            "I want to report a fault",
            "hi",
        ):
            assert str(number) in other.ask(question)["text"], question
        classified = other.admin.post("/intents/classify", json={"text": f"label {number} my parcel"}).json()
        assert classified["intent"] == f"label_{number}"
    one.admin.delete(f"/documents/{document['id']}")
    assert other.ask(QUESTION)["kind"] == "decline"
    assert not (tmp_path / "apart").exists()


def test_a_server_without_a_worker_chats_and_leaves_uploads_until_one_comes(start_shop, models, tmp_path):
    shop = start_shop(duties=["chat"])
    document = shop.post_file("w.txt", warranty(37)).json()
    assert shop.customer().say(QUESTION)["kind"] == "decline"
    assert shop.admin.get(f"/documents/{document['id']}").json()["status"] == "queued"
    with Services(Settings(data=tmp_path / "data"), models, ["heavy"]).working():
        wait_for(lambda: "37 months" in shop.ask(QUESTION)["text"])


@pytest.mark.parametrize(("was_tried", "kind"), [(False, "chat"), (True, "handoff")])
def test_only_turns_that_began_count_against_a_message(models, tmp_path, was_tried, kind):
    services = Services(Settings(data=tmp_path), models)
    recovery, (conversation, _) = Recovery(services.engine), services.conversations.start("web")
    services.conversations.receive(conversation, "hello", None)
    for _ in range(6):
        with services.engine.begin() as connection:
            connection.execute(update(messages).values(lease_until=1))
        assert (recovery.overdue(), recovery.overdue()) == ([conversation], [])
        if was_tried:
            recovery.count_attempt(conversation, 1)
    services.turns.handle_pending(conversation, recovery.count_attempt)
    asked, reply = services.conversations.messages(conversation)
    assert (asked.attempts, reply.reply["kind"]) == (7 if was_tried else 1, kind)


def test_scheduled_work_runs_once_for_all_processes(engine):
    runs = []
    schedules = [Schedule(engine, [Periodic("count", 300, lambda: runs.append(1))]) for _ in range(4)]
    assert [each.due() for each in schedules] == [["count"]] * 4
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: each.run("count"), schedules))
    assert (runs, Schedule(engine, [Periodic("count", 300, print)]).due()) == ([1], [])
    schedules[0].hurry("count")
    schedules[1].run("count")
    assert runs == [1, 1]


def test_asking_for_a_run_during_one_brings_another(engine, models, monkeypatch):
    schedule = Schedule(engine, [Periodic("count", 300, lambda: schedule.hurry("count"))])
    schedule.run("count")
    assert schedule.due() == ["count"]

    feeds, csv = Feeds(engine, Catalogue(engine, models.embedder.embed), None), ("feed.csv", b"Name,Price\nRack,5\n")
    feed = feeds.add("https://shop.example/feed.csv", 24, False)
    monkeypatch.setattr(feeds, "_fetch", lambda _: feeds.hurry(feed.id) or csv)
    feeds.refresh(feed.id)
    assert feeds.due() == [feed.id]
    monkeypatch.setattr(feeds, "_fetch", lambda _: csv)
    feeds.refresh(feed.id)
    assert feeds.due() == []


def test_scheduled_work_that_a_shutdown_cut_short_stays_due(tmp_path):
    stopping = threading.Event()
    schedule = Schedule(open_database(Settings(data=tmp_path)), [Periodic("count", 300, stopping.set)])
    with pytest.raises(InterruptedError):
        schedule.run("count", stopping)
    assert schedule.due() == ["count"]


def test_long_work_keeps_its_lease(tmp_path, monkeypatch):
    monkeypatch.setattr("knowledge_base.leasing.RENEW_SECONDS", 0.01)
    engine = open_database(Settings(data=tmp_path))

    def outlast_the_lease():
        with engine.begin() as connection:
            connection.exec_driver_sql("UPDATE schedule SET lease_until = 0")
        wait_for(lambda: not schedule.due())

    schedule = Schedule(engine, [Periodic("count", 0, outlast_the_lease)])
    schedule.run("count")
    assert schedule.due() == ["count"]


def test_a_slow_send_is_not_repeated_by_another_process(engine):
    store, sent = Conversations(engine), []
    conversation, _ = store.start("telegram")
    store.reply_as_agent(conversation, "Sam here.", "sam")

    def send_slowly(*_):
        with engine.begin() as connection:
            connection.execute(update(deliveries).values(lease_until=0))
        wait_for(lambda: outbox.renew() or not outbox.due())
        Outbox(engine, lambda *_: sent.append("other")).deliver(conversation)
        sent.append("first")

    outbox = Outbox(engine, send_slowly)
    outbox.deliver(conversation)
    assert (sent, outbox.due()) == (["first"], [])


def test_a_send_that_outlasts_the_signal_to_stop_keeps_its_lease(models, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.jobs.workers.SWEEP_SECONDS", 0.01)
    services, renewals = Services(Settings(data=tmp_path), models, ["chat"]), []
    monkeypatch.setattr(services.channels.outbox, "renew", lambda: renewals.append(services.stopping.is_set()))
    with services.working():
        services.stopping.set()
        wait_for(lambda: renewals.count(True) > 1, 10)
