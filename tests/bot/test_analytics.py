import time
from datetime import UTC, datetime, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import insert

from bot.analytics.days import Analytics
from bot.analytics.report import SourceUse, report
from dialogues.conversations import Conversations
from dialogues.customers import Customers
from dialogues.handoff import Inbox
from dialogues.states import Move
from dialogues.tables import conversations, messages, transitions

LAST_WEEK = time.time() - 5 * 86400


def said(kind, *titles, thumb=None):
    sources = [{"document": "manual.pdf", "title": title} for title in titles]
    return {"reply": {"kind": kind, "sources": sources}, "thumb": thumb}


def handoff(kind, wait=None, event="hand_off"):
    return {"event": event, "kind": kind, "answered_at": None if wait is None else LAST_WEEK + wait}


def store(engine, *replies, moves=(), at=LAST_WEEK, **columns):
    id = uuid4().hex
    row = {"id": id, "token_hash": "", "channel": "web", "state": "bot", "state_since": at, "changed_at": at}
    own = {"conversation_id": id, "created_at": at}
    with engine.begin() as connection:
        connection.execute(insert(conversations).values(created_at=at, **row | columns))
        for turn, reply in enumerate(replies):
            connection.execute(insert(messages).values(**own, seq=2 * turn + 1, role="customer", text="?"))
            connection.execute(insert(messages).values(**own, seq=2 * turn + 2, role="bot", text=".", **reply))
        for move in moves:
            connection.execute(insert(transitions).values(**own, state="waiting", actor="bot", reason="", **move))
    return id


@pytest.fixture
def analytics(engine):
    return Analytics(engine, lambda: UTC)


def test_only_the_customers_own_word_confirms_a_resolution(engine, analytics):
    store(engine)
    store(engine, said("answer"), confirmed=True)
    store(engine, said("answer"), rating=5)
    store(engine, said("decline"), said("answer", thumb=1), said("chat"))
    store(engine, said("answer"))
    store(engine, said("answer"), state="resolved", rating=3)
    store(engine, said("answer", thumb=1), said("answer"))
    store(engine, said("chat"))
    store(engine, said("answer"), said("decline"), said("chat"))
    store(engine, said("answer", thumb=-1))
    store(engine, said("answer", thumb=1), confirmed=False, rating=4)
    store(engine, said("handoff"), moves=[handoff("person", 5)], confirmed=True)
    store(engine, said("answer"), at=time.time())

    total = report(analytics.days(7)).total
    assert total.outcomes == {"confirmed": 3, "left": 4, "unhelped": 3, "person": 1, "open": 1}
    assert (total.conversations, total.customer_messages, total.mean_rating) == (12, 17, 4)


def test_a_return_to_the_queue_is_not_another_handoff(engine, analytics):
    for wait in (10, 20, 600):
        store(engine, said("handoff"), moves=[handoff("stuck", wait), handoff("", event="release")])
    store(engine, said("handoff"), moves=[handoff("urgent")])

    total = report(analytics.days(7)).total
    assert (total.handoffs, total.unanswered_handoffs) == ({"stuck": 3, "urgent": 1}, 1)
    assert (total.median_first_response_seconds, total.p90_first_response_seconds) == (20, 600)


def test_asking_again_while_keeping_a_place_is_the_same_wait(engine, analytics):
    id, chats = store(engine, said("handoff"), last_seq=2), Conversations(engine)
    for event, kind in (("hand_off", "person"), ("keep_place", ""), ("hand_off", "stuck")):
        chats.move(id, Move(event, "bot", "", kind))
    chats.reply_as_agent(id, "Hello", "sam")

    total = report(analytics.days(7)).total
    assert (total.handoffs, total.unanswered_handoffs, len(Inbox(engine).recent_waits(0))) == ({"person": 1}, 0, 1)


def test_stars_from_before_a_reopening_confirm_nothing(engine, analytics):
    id = store(engine, said("answer"), said("decline"), state="resolved", rating=5)
    Conversations(engine).move(id, Move("reopen", "customer", ""))
    total = report(analytics.days(7)).total
    assert (total.outcomes["unhelped"], total.mean_rating) == (1, 5)


def test_sources_count_once_for_each_answer_that_cites_them(engine, analytics):
    store(engine, *[said("answer", "Tyres", "Tyres", thumb=thumb) for thumb in (-1, -1, -1, 1, None)])
    store(engine, said("answer", "Bell", thumb=-1), said("decline", "Bell"), *[said("answer", "Seat")] * 2)

    found = report(analytics.days(7))
    assert [(use.title, use.answers) for use in found.most_used] == [("Tyres", 5), ("Seat", 2), ("Bell", 1)]
    assert found.worst_rated == [SourceUse("manual.pdf", "Tyres", 5, 1, 3), SourceUse("manual.pdf", "Bell", 1, 0, 1)]


def test_a_day_is_counted_again_only_when_it_changes(engine, analytics):
    id = store(engine, said("answer", "Tyres"))
    assert not analytics.days(7, most_to_count=0)[-1].is_current
    analytics.days(7)
    assert all(day.is_current for day in analytics.days(7, most_to_count=0))

    Customers(engine).thumb(id, 2, -1)
    assert [day.is_current for day in analytics.days(7, most_to_count=0)].count(False) == 1
    assert report(analytics.days(7)).total.outcomes["unhelped"] == 1


def test_days_follow_the_shops_time_zone(engine):
    day = datetime.now(UTC).date() - timedelta(days=3)
    store(engine, said("answer"), at=datetime(day.year, day.month, day.day, 18, 45, tzinfo=UTC).timestamp())
    for zone, expected in (("UTC", day), ("Asia/Kolkata", day + timedelta(days=1))):
        days = report(Analytics(engine, lambda zone=zone: ZoneInfo(zone)).days(7)).days
        assert [each for each, figures in days.items() if figures.conversations] == [expected]
