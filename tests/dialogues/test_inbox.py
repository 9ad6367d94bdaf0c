from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, update

from dialogues import attachments, search
from dialogues.attachments import Upload
from dialogues.conversations import Conversations, Outcome
from dialogues.customers import Customers
from dialogues.errands import Errands
from dialogues.errors import CustomerBlocked, InvalidTransition, NotAccepted
from dialogues.handoff import Inbox
from dialogues.margin import Margin
from dialogues.outbox import mark_failed
from dialogues.states import REVIEW, Move
from dialogues.tables import conversations, deliveries


@pytest.fixture
def store(engine):
    return Conversations(engine)


@pytest.fixture
def inbox(engine):
    return Inbox(engine)


def queued(store, text="help", **who):
    chat = store.start("web", **who)[0]
    store.receive(chat, text, None)
    store.move(chat, Move("hand_off", "bot", "asked", "person"))
    return chat


def ids(tickets):
    return [ticket.id for ticket in tickets]


def test_of_agents_who_claim_or_reply_at_once_one_wins(store):
    chat = queued(store)

    def attempt(agent):
        try:
            if agent < "e":
                store.move(chat, Move("take_over", agent, ""))
            else:
                store.reply_as_agent(chat, "Hello", agent, may_take=False)
        except InvalidTransition:
            return None
        return agent

    with ThreadPoolExecutor(8) as pool:
        assert list(filter(None, pool.map(attempt, "abcdefgh"))) == [store.get(chat).assignee]


def test_an_unanswered_claim_returns_to_its_old_place(store, inbox):
    ignored, answered, later = (queued(store) for _ in range(3))
    store.move(ignored, Move("take_over", "sam", ""))
    store.reply_as_agent(answered, "Hello", "sam")
    assert inbox.release_unanswered(600) == []
    assert inbox.release_unanswered(0) == [ignored]
    assert ids(inbox.page("waiting", 9)) == [ignored, later]
    assert len(inbox.recent_waits(0)) == 1

    store.move(later, Move("transfer", "sam", "", to="kim"))
    assert ids(inbox.page("agent", 9, assignee="kim")) == [later]
    assert inbox.release_all("sam", "ada") == [answered]


def test_an_undelivered_reply_counts_as_waiting(engine, store, inbox):
    chat = queued(store)
    store.reply_as_agent(chat, "Hello", "sam")
    with engine.begin() as connection:
        connection.execute(update(deliveries).values(status="failed"))
    assert [(ticket.id, ticket.undelivered) for ticket in inbox.page("waiting", 9)] == [(chat, True)]
    assert inbox.needing_a_person() == 1


def test_a_reply_that_fails_after_resolution_waits_until_it_is_resolved_again(engine, store, inbox):
    chat = queued(store)
    seq = store.reply_as_agent(chat, "Hello", "sam")
    store.move(chat, Move("resolve", "sam", ""))
    with engine.begin() as connection:
        mark_failed(connection, chat, seq, "Unreachable")
    assert ids(inbox.page("waiting", 9)) == [chat]
    for event in ("take_over", "resolve", "reopen"):
        store.move(chat, Move(event, "sam", ""))
    assert inbox.needing_a_person() == 0


def test_approving_a_draft_does_not_drop_a_message_that_got_none(store):
    chat, answer = store.start("web")[0], [{"text": "Yes."}]
    drafted = Outcome({}, move=Move("hand_off", "bot", "draft", REVIEW), draft={"replies": answer, "memory": {}})
    for outcome in (drafted, Outcome({})):
        store.receive(chat, "?", None)
        store.finish_turn(store.get(chat), store.next_pending(chat), outcome, lambda _: True)
    store.approve(store.get(chat), 1, Outcome({}, answer), "sam", lambda _: True)
    assert store.get(chat).in_queue


def test_search(engine, store, inbox, monkeypatch):
    older, newer = queued(store, "Order TW-10042 is late"), queued(store, "my order: café", name="Kim Lee")
    Margin(engine).add_note(older, "sam", "Refunded 100%")
    expected = {
        "ORDER": [newer, older],
        "10042": [older],
        "late tw-10042": [older],
        "café": [newer],
        "m le": [newer],
        "%": [older],
        newer[:6]: [newer],
        '"x" OR order* \0 NEAR(': [],
    }
    assert {words: ids(inbox.search(words, 9)) for words in expected} == expected
    monkeypatch.setattr(search, "_SAMPLE", 1)
    assert ids(inbox.search("order", 9)) == [newer, older]
    with engine.begin() as connection:
        connection.execute(delete(conversations).filter_by(id=older))
        assert search.matching_messages(connection, "late") == []


def test_blocking_and_history_follow_the_customer(store, inbox):
    first, second, other = queued(store, customer="kim"), queued(store, customer="kim"), queued(store)
    assert ids(inbox.others_of("kim", second)) == [first]
    inbox.block(first, True, "sam")
    assert ids(inbox.page("waiting", 9)) == [other]
    with pytest.raises(CustomerBlocked):
        store.receive(store.start("web", "kim")[0], "again", None)


def test_what_a_customer_gives_is_checked(engine, store, monkeypatch):
    chat, customers = queued(store), Customers(engine)
    monkeypatch.setattr(attachments, "MOST_BYTES", 5)
    store.receive(chat, "", None, [Upload("a.txt", b"abc")])
    for refused in (
        lambda: store.receive(chat, "", None, [Upload("b.txt", b"abc")]),
        lambda: customers.leave_email(chat, "kim@example.org, eve@example.org"),
        lambda: customers.thumb(chat, 1, 1),
        lambda: customers.rate(chat, 6),
    ):
        with pytest.raises(NotAccepted):
            refused()
    customers.report_page(chat, "https://shop.test/reset?token=secret")
    customers.report_page(chat, "javascript:alert(1)")
    customers.end(chat, solved=True)
    stored = store.get(chat)
    assert (stored.last_seq, stored.page_url, stored.confirmed) == (2, "https://shop.test/reset", True)
    assert (stored.state, stored.in_queue) == ("resolved", False)


def test_an_alert_is_stored_with_its_handoff_and_claimed_once(engine, store):
    queued(store)
    errands = Errands(engine)
    with ThreadPoolExecutor(6) as pool:
        claimed = filter(None, pool.map(errands.claim, sorted(errands.due() * 3)))
    assert sorted(errand.kind for errand in claimed) == ["alert_mail", "alert_webhook"]
