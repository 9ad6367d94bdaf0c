"""The path of a message, through HTTP, on SQLite and on PostgreSQL with Redis."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from redis import Redis
from sqlalchemy import update

from bot.answering.finder import Finder
from dialogues.tables import messages
from tests.support.backends import redis_server
from tests.support.samples import POLICIES, warranty
from tests.support.waiting import wait_for

QUESTION = "How long does the warranty last?"


def roles(customer):
    return [message["role"] for message in customer.transcript()["messages"]]


def once_the_answer_is_found(monkeypatch, interruption):
    """Runs `interruption` when the bot has its evidence but has not yet stored the reply."""
    find, waiting = Finder.find, [interruption]

    def interrupted(*arguments):
        evidence = find(*arguments)
        while waiting:
            waiting.pop()()
        return evidence

    monkeypatch.setattr(Finder, "find", interrupted)


def test_three_messages_at_once_are_each_handled_once(any_shop):
    customer = any_shop.customer()
    with ThreadPoolExecutor(3) as pool:
        responses = list(pool.map(customer.post, ["hi", "my order", "is late"]))
    assert [len(response.json()["replies"]) for response in responses] in ([1, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0])
    stored = any_shop.services.conversations.messages(customer.id)
    asked = [message.seq for message in stored if message.role == "customer"]
    answered = [message.reply_to for message in stored if message.role == "bot"]
    # The second decline in a row hands off, after which the bot is silent.
    assert len(asked) == 3
    assert answered == asked[: len(answered)]
    assert customer.transcript()["state"] == "waiting" or answered == asked
    assert any_shop.services.conversations.next_pending(customer.id) is None


def test_a_repeated_client_id_adds_nothing(any_shop):
    customer = any_shop.customer()
    with ThreadPoolExecutor(4) as pool:
        results = [response.json() for response in pool.map(customer.post, ["hello"] * 4, ["same"] * 4)]
    assert results == [results[0]] * 4
    assert results[0]["replies"][0]["kind"] == "chat"
    assert roles(customer) == ["customer", "bot"]


def test_after_one_notice_the_bot_is_silent_until_it_is_handed_back(any_shop):
    any_shop.upload("w.txt", warranty(37))
    customer = any_shop.customer()
    assert customer.say("human please")["kind"] == "handoff"
    assert customer.post("what is the warranty?").json() == {"state": "waiting", "replies": []}
    assert [ticket["id"] for ticket in any_shop.admin.get("/conversations").json()] == [customer.id]

    any_shop.admin.post(f"/conversations/{customer.id}/replies", json={"text": "Sam here."}).raise_for_status()
    assert (customer.transcript()["state"], roles(customer)) == ("agent", ["customer", "bot", "customer", "agent"])
    any_shop.admin.post(f"/conversations/{customer.id}/transitions", json={"event": "hand_back"}).raise_for_status()
    assert "37 months" in customer.say(QUESTION)["text"]


def test_an_agent_who_takes_over_mid_turn_silences_the_bot(any_shop, monkeypatch):
    any_shop.upload("w.txt", warranty(37))
    customer = any_shop.customer()
    path = f"/conversations/{customer.id}/replies"
    once_the_answer_is_found(monkeypatch, lambda: any_shop.admin.post(path, json={"text": "Let me check."}))
    assert customer.post(QUESTION).json() == {"state": "agent", "replies": []}
    assert roles(customer) == ["customer", "agent"]


def test_a_document_deleted_mid_turn_is_not_said(any_shop, monkeypatch):
    document = any_shop.upload("w.txt", warranty(37))
    once_the_answer_is_found(monkeypatch, lambda: any_shop.admin.delete(f"/documents/{document['id']}"))
    reply = any_shop.customer().say(QUESTION)
    assert reply["kind"] == "decline"
    assert "37" not in json.dumps(reply)


def test_a_failure_inside_the_bot_hands_off(shop, monkeypatch):
    once_the_answer_is_found(monkeypatch, lambda: 1 / 0)
    customer = shop.customer()
    assert customer.say(QUESTION)["kind"] == "handoff"
    assert customer.transcript()["state"] == "waiting"


def test_the_sweep_answers_a_message_whose_process_died(any_shop):
    customer = any_shop.customer()
    any_shop.services.conversations.receive(customer.id, "hello", "lost")
    with any_shop.services.engine.begin() as connection:
        connection.execute(update(messages).values(lease_until=1))
    assert wait_for(lambda: roles(customer) == ["customer", "bot"])


def test_history_is_in_redis_and_a_flush_loses_nothing(start_shop, postgres_url, redis_url):
    shop, redis = start_shop(database_url=postgres_url, redis_url=redis_url), Redis.from_url(redis_url)
    shop.upload("help.md", POLICIES)
    customer = shop.customer()
    customer.say("How much does the Trail rack carry?")
    assert b"Trail rack" in redis.get(f"deskhand:history:{customer.id}")
    redis.flushall()
    assert "35 pounds" in customer.say("How much does it cost?")["text"]


def test_conversations_and_uploads_go_on_while_redis_is_down(start_shop):
    with redis_server() as url:
        shop = start_shop(redis_url=url)
    assert shop.upload("w.txt", warranty(37))["status"] == "ready"
    assert "37 months" in shop.customer().say(QUESTION)["text"]


def test_an_agents_reply_reaches_a_stream_on_another_replica(start_shop, postgres_url, redis_url, monkeypatch):
    monkeypatch.setattr("bot.web.streams.RECHECK_SECONDS", 600)
    one, other = (start_shop(database_url=postgres_url, redis_url=redis_url) for _ in range(2))
    customer = one.customer()
    with httpx.stream("GET", f"{customer.url}/events", headers=customer.headers, timeout=60) as stream:
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(events).items() >= {"state": "bot", "messages": []}.items()
        other.admin.post(f"/conversations/{customer.id}/replies", json={"text": "Sam here."})
        news = next(events)
    assert (news["state"], [message["text"] for message in news["messages"]]) == ("agent", ["Sam here."])


@pytest.mark.parametrize("text", ["", "  \n ", "a\0b", "x" * 8_001], ids=["empty", "blank", "NUL", "too long"])
def test_an_unusable_message_is_refused_and_not_stored(shop, text):
    customer = shop.customer()
    response = customer.post(text)
    assert response.status_code == 422
    assert response.json()["detail"].startswith("text: ")
    assert roles(customer) == []
