"""Words are planted everywhere, and then looked for."""

import json
import random
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZipFile

import httpx
import jwt
import pytest
from redis import RedisError
from sqlalchemy import func, insert, select, update
from sqlalchemy.event import listen

import bot.tables
import dialogues.tables
from bot.channels.base import Incoming
from bot.channels.tables import events
from bot.identity import Identities
from bot.learning.tables import groups
from bot.preferences import Preferences
from bot.privacy import erasing, exporting, retention, scrubbing
from bot.privacy.erasing import Eraser
from bot.privacy.finding import conversations_of
from bot.privacy.tables import erasures
from dialogues.attachments import Upload
from dialogues.conversations import Conversations
from dialogues.customers import Customers
from dialogues.events import Events
from dialogues.flows.ledger import once
from dialogues.history import LocalHistory
from dialogues.states import Move
from dialogues.tables import conversations, messages
from tests.channels.harness import Person
from tests.privacy.traces import traces
from tests.support.waiting import wait_for

# Long enough for the full-text index, which leaves out what a word shares with the one before.
PLANTED, DAY = "zqxjvw", 24 * 3600


def privacy(shop, action, customer):
    return shop.admin.post(f"/privacy/{action}", json={"customer": customer})


def count(engine, table):
    with engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def signed_in(shop, secret, **claims):
    token = jwt.encode({"exp": time.time() + 60, **claims}, jwt.Key.load(secret, "HS256"), "HS256")
    started = httpx.post(f"{shop.url}/api/v1/conversations", json={"user_token": token}).json()
    return started["id"], {"Authorization": f"Bearer {started['token']}"}


def test_a_customer_is_exported_whole_and_then_found_nowhere(busy_shop):
    shop, app, address = busy_shop, busy_shop.services, f"a{PLANTED}@example.com"
    other = shop.customer()
    other.say("hello bystander")
    secret = Identities(app.preferences).new_secret()
    (chat, own), (earlier, _) = (signed_in(shop, secret, sub=f"b{PLANTED}", email=each) for each in (address, ""))

    def post(path, body, conversation=chat):
        return shop.admin.post(f"/conversations/{conversation}/{path}", json=body).raise_for_status()

    for text in ("engrave my bike", f"c{PLANTED} 4111 1111 1111 1111", f"Do you sell a d{PLANTED} saddle?"):
        post("messages", {"text": text, "page": f"https://example.com/e{PLANTED}"})
    post("messages/6/wrong", {})
    post("notes", {"text": f"f{PLANTED}"})
    post("rating", {"rating": 2, "comment": f"g{PLANTED}"})
    app.customer_says(earlier, "", None, [Upload(f"../h{PLANTED}.txt", f"i{PLANTED} ".encode() * 2000)])
    post("replies", {"text": f"j{PLANTED}"}, earlier)
    app.desk.set_mode("rasa", "suggest")
    rasa = {"sender": f"k{PLANTED}", "message": "hello"}
    httpx.post(f"{shop.url}/webhooks/rest/webhook?token=the-token-for-rasa-clients", json=rasa, timeout=60)
    person = Person(shop, shop.telegram)
    event = shop.telegram.text(person.id, f"hello l{PLANTED}")
    shop.telegram.post(event)
    person.receives(1)
    link = app.channels.link("telegram")
    link.state.note_error(f"Chat {person.id} of m{PLANTED} was not found.")
    link.intake.store([Incoming(id="unhandled", address=person.id, text=f"n{PLANTED}")])
    wait_for(lambda: "open_questions" in traces(app, PLANTED))

    holding = {"conversations", "messages", "attachments", "notes", "flow_calls", "test_cases", "rasa_senders"}
    assert traces(app, PLANTED) >= holding | {"channel_states"}
    assert any(place.startswith(("redis", "deskhand.db")) for place in traces(app, PLANTED))
    assert traces(app, "1111 1111", "1111%201111") == set()

    archive = ZipFile(BytesIO(privacy(shop, "export", address.upper()).raise_for_status().content))
    text = archive.read("conversations.json").decode()
    first, second = json.loads(text)
    assert [first["id"], second["id"]] == [chat, earlier]
    assert all(f"{letter}{PLANTED}" in text for letter in "abcdefghj")
    assert all(first[part] for part in ("flow_calls", "open_questions", "test_cases"))
    assert "bystander" not in text and "token_hash" not in text
    assert archive.read(second["attachments"][0]["path"]).startswith(f"i{PLANTED}".encode())
    assert [name.count("/") for name in archive.namelist()] == [1, 0]

    for customer in (f"telegram:{person.id}", f"rasa:k{PLANTED}", address):
        erased = privacy(shop, "erasure", customer).raise_for_status().json()
        assert erased["finished"]
    assert erased["conversations"] == [chat, earlier]
    assert traces(app, PLANTED, f"telegram:{person.id}") == set()
    assert privacy(shop, "erasure", address).status_code == 404
    assert httpx.get(f"{shop.url}/api/v1/conversations/{chat}/messages", headers=own).status_code == 401
    assert [each.id for each in app.inbox.search("bystander", 10)] == [other.id]
    change = app.accounts.audit.page(1)[0]
    assert (change.actor, change.action, change.target) == ("admin token", "erase customer", f"{chat} {earlier}")
    wait_for(lambda: count(app.engine, groups) == len(app.learning.groups.page(10)))

    shop.telegram.post(event)  # A repeat of what was erased is still a repeat.
    person.asks("hello")
    assert person.messages(2)[0].text == "hello" and count(app.engine, events) == 3

    # In the middle of a turn, which is waiting for the workshop.
    asked, may_answer = threading.Event(), threading.Event()
    shop.workshop.answer = lambda _: (asked.set(), may_answer.wait(30), (200, {"proof": f"o{PLANTED}"}))[-1]
    other.say("engrave my bike")
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(other.post, f"p{PLANTED}")
        asked.wait(30)
        erasure = pool.submit(privacy, shop, "erasure", other.id)
        time.sleep(0.2)
        may_answer.set()
    assert erasure.result().json()["finished"] and turn.result().status_code in (200, 404)
    assert traces(app, PLANTED, "bystander") == set()


class Store:
    """The eraser without a server."""

    def __init__(self, engine):
        self.engine, self.conversations, self.history = engine, Conversations(engine), LocalHistory()
        self.eraser = Eraser(engine, self.history, Events(None), lambda: None)
        self.settings = SimpleNamespace(redis_url=None)

    def chat(self, text, idle_days=0, **who):
        id, _ = self.conversations.start("web", **who)
        self.conversations.receive(id, text, None)
        self.age(id, idle_days)
        return id

    def age(self, id, days):
        then = time.time() - days * DAY
        with self.engine.begin() as connection:
            connection.execute(update(conversations).filter_by(id=id).values(created_at=then, changed_at=then))


@pytest.fixture
def store(engine):
    return Store(engine)


def test_a_name_finds_one_customer_only(store):
    ada = [store.chat("hi", customer="site:1", identity=identity) for identity in ({"email": "Ada@example.com"}, {})]
    bob = [store.chat("hi", customer="site:2", email=email) for email in ("ada@example.com", None)]
    store.chat("hi", customer="site:3", identity={"email": "cy@example.com"})
    Customers(store.engine).leave_email(conversations_of(store.engine, "site:3")[0], "ada@example.com")
    phone = [store.chat("hi", customer=key) for key in ("whatsapp:447700900123", "twilio:+447700900123")]
    expected = {"ada@example.com": [*ada, bob[0]], "site:2": bob, ada[1]: ada, "+44 7700 900123": phone}
    expected |= {name: [] for name in ("1", "site:", "%", "%@example.com", "rasa:")}
    assert {name: conversations_of(store.engine, name) for name in expected} == expected


def test_what_an_outage_or_a_late_turn_leaves_is_removed_later(store, monkeypatch):
    def away(_):
        raise RedisError

    chat = store.chat(PLANTED)
    store.history.put(chat, 1, [])
    with monkeypatch.context() as patch:
        patch.setattr(store.history, "forget", away)
        assert not store.eraser.erase([chat])
    once(store.engine, chat, "late", lambda: PLANTED)
    monkeypatch.setattr(erasing, "SETTLED_SECONDS", 0)
    store.eraser.finish_due()
    assert (traces(store, PLANTED), store.history.get(chat, 1), count(store.engine, erasures)) == (set(), None, 0)


@pytest.mark.parametrize("backend", [{}])
def test_no_copy_stays_in_a_file_whose_pages_have_been_rebalanced(store, monkeypatch):
    monkeypatch.setattr(scrubbing, "MERGED_PAGES", 2)
    monkeypatch.setattr(scrubbing, "PAUSE_SECONDS", 0)
    chance = random.Random(0)
    ids = [store.conversations.start("web", name=f"{PLANTED if at % 2 else 'kept'}{at}")[0] for at in range(200)]
    rows = [
        {"conversation_id": ids[at], "seq": seq, "text": f"{PLANTED if at % 2 else 'kept'} " * chance.randrange(40)}
        for seq, at in enumerate(chance.choices(range(200), k=3000))
    ]
    with store.engine.begin() as connection:
        connection.execute(insert(messages).values(role="customer", created_at=0), rows)
    assert store.eraser.erase(ids[1::2])
    assert traces(store, PLANTED) == set()
    assert count(store.engine, conversations) == 100


@pytest.mark.parametrize("backend", [{}])
@pytest.mark.parametrize("obstacle", ["size", "backup", "disk"])
def test_the_file_is_not_rewritten_when_that_would_stall_the_shop_or_fill_its_disk(store, monkeypatch, obstacle):
    chat, statements = store.chat(PLANTED), []
    store.chat("kept")
    listen(store.engine, "before_cursor_execute", lambda *given: statements.append(given[2]))
    with monkeypatch.context() as patch, store.engine.connect() as reader:
        patch.setattr(scrubbing, "CHECKPOINT_MILLISECONDS", 10)
        if obstacle == "size":
            patch.setattr(scrubbing, "LARGEST_REWRITTEN", 0)
        elif obstacle == "disk":
            patch.setattr(scrubbing.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        else:
            reader.exec_driver_sql("BEGIN")
            reader.execute(select(messages)).all()
        assert store.eraser.erase([chat]) == (obstacle == "size")
    assert "VACUUM" not in statements
    assert store.eraser.finish(time.time())
    assert ("VACUUM" in statements) == (obstacle != "size")
    assert traces(store, PLANTED) == set()


@pytest.mark.parametrize("backend", [{}])
def test_erasing_waits_for_another_connections_checkpoint(store):
    chat, path = store.chat(PLANTED), store.engine.url.database
    store.eraser.delete(chat)
    with closing(sqlite3.connect(path)) as reader, ThreadPoolExecutor() as pool:
        reader.execute("BEGIN").execute("SELECT * FROM messages").fetchall()
        other = sqlite3.connect(path, timeout=30, check_same_thread=False)
        pool.submit(other.execute, "PRAGMA wal_checkpoint(TRUNCATE)")  # It lasts until the reader ends.
        time.sleep(0.1)
        with store.engine.connect() as connection:
            emptied = pool.submit(scrubbing._empty_log, connection)
            time.sleep(0.1)
            reader.rollback()
            assert emptied.result()
    other.close()


def test_retention_erases_only_what_is_idle_and_only_when_set(store, monkeypatch):
    def apply(days):
        Preferences(store.engine).set("retention", retention.Retention(days=days))
        return retention.erase_expired(store.eraser, store.engine, threading.Event())

    monkeypatch.setattr(retention, "BATCH", 2)
    monkeypatch.setattr(retention, "PAUSE_SECONDS", 0)
    for _ in range(5):
        store.chat(PLANTED, idle_days=31)
    recent, returned, waiting = (store.chat("kept", idle_days=days) for days in (29, 31, 31))
    store.conversations.receive(returned, "again", None)
    store.conversations.move(waiting, Move("hand_off", "bot", "asked"))
    store.age(waiting, 31)
    assert retention.erase_expired(store.eraser, store.engine, threading.Event()) == 0
    assert [apply(30), apply(30)] == [5, 0]
    assert traces(store, PLANTED) == set()
    assert all(store.conversations.messages(each) for each in (recent, returned, waiting))


def test_every_table_of_a_conversation_is_exported_and_erased():
    tables = [table for each in (bot, dialogues) for table in each.tables.metadata.tables.values()]
    theirs = {table for table in tables if "conversation_id" in table.c} - {erasures}
    assert theirs == set(exporting.TABLES)
    by_hand = {each.name for each in theirs if not any(key.ondelete for key in each.c.conversation_id.foreign_keys)}
    assert by_hand == {"flow_calls", "rasa_senders"}
