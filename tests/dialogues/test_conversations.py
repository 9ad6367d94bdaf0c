from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from dialogues.conversations import Conversations, Outcome
from dialogues.errors import ConversationChanged, InvalidTransition
from dialogues.handoff import Inbox
from dialogues.outbox import Outbox
from dialogues.states import Move
from dialogues.tables import deliveries


@pytest.fixture
def store(engine):
    return Conversations(engine)


@pytest.fixture
def chat(store):
    return store.start("web")[0]


def answer(store, chat, text, move=None, seen=None, still_true=True):
    outcome = Outcome({"last": text}, [{"kind": "answer", "text": text}], move)
    store.finish_turn(seen or store.get(chat), store.next_pending(chat), outcome, lambda _: still_true)


def test_simultaneous_messages_are_numbered_without_gaps_or_doubles(store, chat):
    with ThreadPoolExecutor(8) as pool:
        numbers = list(pool.map(lambda at: store.receive(chat, f"m{at // 2}", f"id{at // 2}"), range(24)))
    assert numbers[::2] == numbers[1::2]
    assert [message.seq for message in store.messages(chat)] == list(range(1, 13))


def test_history_pairs_each_reply_with_its_question(store, chat):
    for text in ("q1", "q2", "q3"):
        store.receive(chat, text, None)
    answer(store, chat, "a1")
    answer(store, chat, "a2")
    assert [said.text for said in store.recent(chat, 3)] == ["a1", "q2", "a2"]


def test_a_turn_that_is_out_of_date_changes_nothing(store, chat):
    store.receive(chat, "question", None)
    seen = store.get(chat)
    with pytest.raises(ConversationChanged):
        answer(store, chat, "cites a deleted document", still_true=False)
    assert store.get(chat) == seen
    store.move(chat, Move("take_over", "sam", ""))
    with pytest.raises(ConversationChanged):
        answer(store, chat, "too late", seen=seen)
    assert [message.text for message in store.messages(chat)] == ["question"]
    assert store.next_pending(chat).text == "question"


def test_the_state_table_refuses_other_moves_and_a_message_reopens(store, chat):
    with pytest.raises(InvalidTransition, match="hand back"):
        store.move(chat, Move("hand_back", "sam", ""))
    store.move(chat, Move("resolve", "sam", ""))
    store.receive(chat, "one more thing", None)
    assert store.get(chat).state == "bot"


def test_an_agents_repeated_reply_is_stored_once(store, chat):
    store.receive(chat, "hello", "same")
    assert [store.reply_as_agent(chat, "Hi", "sam", "same") for _ in range(2)] == [2, 2]


def test_the_queue_puts_urgent_first_and_forgets_an_old_reason(engine, store):
    chats = [store.start("web")[0] for _ in range(3)]
    for chat, reason in zip(chats, ["asked", "urgent: fire", "asked"], strict=True):
        store.receive(chat, "help", None)
        answer(store, chat, "passed on", Move("hand_off", "bot", reason))
    inbox = Inbox(engine)
    assert [ticket.id for ticket in inbox.page("waiting", 10)] == [chats[1], chats[0], chats[2]]
    store.move(chats[1], Move("hand_back", "sam", ""))
    assert inbox.get(chats[1]).reason is None


def test_a_customer_who_writes_to_an_agent_again_needs_a_person(engine, store, chat):
    newer, inbox = store.start("web")[0], Inbox(engine)
    for each in (chat, newer):
        store.reply_as_agent(each, "Anything else?", "sam")
    assert inbox.needing_a_person() == 0
    store.receive(chat, "yes", None)
    assert inbox.needing_a_person() == 1
    assert [(ticket.id, ticket.unanswered) for ticket in inbox.page("agent", 10)] == [(chat, True), (newer, False)]


def test_no_reply_overtakes_one_that_could_not_be_sent(engine, store, chat):
    sent, refusals = [], [OSError("busy")]

    def send(channel, conversation_id, seq):
        if refusals:
            raise refusals.pop()
        sent.append(seq)

    outbox = Outbox(engine, send)
    for text in ("one", "two"):
        store.reply_as_agent(chat, text, "sam")
    outbox.deliver(chat)
    assert sent == []
    with engine.begin() as connection:
        connection.execute(update(deliveries).values(lease_until=0))
    outbox.deliver(chat)
    assert (sent, outbox.due()) == ([1, 2], [])
