"""Each fault once, with real processes under traffic. `python -m benchmarks.faults` runs many rounds."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from benchmarks import faults
from benchmarks.chaos.audit import Audit
from benchmarks.chaos.telegram import Received
from benchmarks.chaos.traffic import Said
from bot.database import open_database
from bot.settings import Settings
from dialogues.conversations import Conversations, Outcome
from dialogues.tables import messages
from tests.support.missing import missing

SHAPES = {"two replicas and a worker": 6, "one process": 1}


@pytest.fixture(scope="module")
def trials(models):
    """Side by side, as they mostly wait for leases to run out."""
    with ThreadPoolExecutor() as pool:
        return {shape: pool.submit(faults.run, 1, shape == "one process") for shape in SHAPES}


@pytest.mark.parametrize("shape", SHAPES)
def test_nothing_is_lost_or_doubled(trials, shape):
    try:
        counts, problems = trials[shape].result()
    except FileNotFoundError:
        missing("PostgreSQL or Redis")
    assert problems == []
    assert counts["faults"] == SHAPES[shape]
    assert counts["acknowledged"] and counts["delivered to the channel"] and counts["uploads"]


def test_the_audit_notices_what_is_lost_or_doubled(tmp_path):
    engine = open_database(Settings(data=tmp_path))
    store, customer = Conversations(engine), "telegram:1"
    conversation, _ = store.start("telegram", customer)
    for text in ("one", "two"):
        store.receive(conversation, text, text)
        outcome = Outcome({}, [{"text": f"Re {text}", "kind": "chat"}])
        store.finish_turn(store.get(conversation), store.next_pending(conversation), outcome, lambda _: True)

    def problems(said=("one", "two"), received=("Re one", "Re two")):
        acknowledged = [Said("customer", text, is_acknowledged=True) for text in said]
        arrived = [Received(text, "server", 0) for text in received]
        return " ".join(Audit(engine, {"server": []}).problems(customer, acknowledged, arrived))

    assert problems() == ""
    for said in (["one"], ["two", "one"], ["one", "two", "three"]):
        assert "but the transcript has" in problems(said=said)
    assert "twice" in problems(received=["Re one", "Re one", "Re two"])
    assert "never got" in problems(received=["Re one"])
    with engine.begin() as connection:
        connection.execute(update(messages).filter_by(seq=4).values(reply_to=1))
    assert "replies are to messages [1, 1]" in problems()
    assert "message 3 has no reply" in problems()
